// The jitter buffer, on a made-up clock.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { importSource } from './support/packages.mjs';

const { Playout } = await importSource('motion/playout');
const PICTURE_S = 1 / 60;

/** Each frame is its own time. Gives the time that each picture shows, up to `seconds`. */
function watch({ seconds, rate = 60, lateness, isDropped = () => false, isBusy = () => false }) {
  const frames = [];
  for (let i = 0; i < seconds * rate; ++i) {
    const timeS = i / rate;
    // Over TCP no frame overtakes another.
    const comesS = Math.max(timeS + lateness(timeS), frames.at(-1)?.comesS ?? 0);
    if (!isDropped(timeS)) frames.push({ timeS, comesS, stepS: i && timeS - frames.at(-1).timeS });
  }
  const playout = new Playout();
  const pictures = [];
  for (let nowS = 0.003; nowS < seconds; nowS += PICTURE_S) {
    if (isBusy(nowS)) continue;
    while (frames[0]?.comesS <= nowS) {
      const { timeS, comesS, stepS } = frames.shift();
      playout.push(timeS, isBusy(comesS) ? nowS : comesS, stepS || undefined);
    }
    const { from, to, mix } = playout.read(nowS) ?? {};
    const shownS = from + mix * (to - from);
    pictures.push({
      nowS,
      delayS: nowS - shownS,
      pace: (shownS - pictures.at(-1)?.shownS) / PICTURE_S,
      shownS,
    });
  }
  return (firstS, lastS = seconds) =>
    pictures.filter(({ nowS }) => nowS >= firstS && nowS <= lastS);
}

function assertAll(pictures, key, least, most) {
  assert.ok(pictures.length > 0);
  assert.deepEqual(
    pictures.filter((each) => !(each[key] >= least && each[key] <= most)),
    [],
  );
}

const upTo = (mostS) => (timeS) => mostS * Math.abs((1e4 * Math.sin(123 * timeS)) % 1);

test('on a steady line it holds frames back for little more than one', () => {
  const from = watch({ seconds: 5, lateness: () => 0.075 });
  assertAll(from(1), 'delayS', 0.075, 0.075 + 0.03);
  assertAll(from(1), 'pace', 0.99, 1.01);
});

test('frames that come up to 120 ms late are shown at an even pace', () => {
  const from = watch({ seconds: 30, lateness: (timeS) => 0.075 + upTo(0.12)(timeS) });
  assertAll(from(2), 'pace', 0.9, 1.1);
  assertAll(from(2), 'delayS', 0.075, 0.24);
});

test('few frames a second are blended', () => {
  assertAll(watch({ seconds: 20, rate: 2, lateness: () => 0.01 })(5), 'pace', 0.9, 1.1);
});

test('it gives the delay back once the line is calm', () => {
  const from = watch({ seconds: 20, lateness: (timeS) => (timeS < 5 ? upTo(0.25)(timeS) : 0) });
  assertAll(from(3, 5), 'delayS', 0.2, 0.3);
  assertAll(from(3), 'pace', 0.9, 1.1);
  assertAll(from(16), 'delayS', 0, 0.03);
});

test('after a stall it goes to the present, and never backward', () => {
  // The frames of one second wait in buffers, and the server drops those of the next two.
  const from = watch({
    seconds: 24,
    lateness: (timeS) => (timeS > 5 && timeS < 8 ? 8 - timeS : 0),
    isDropped: (timeS) => timeS > 6 && timeS < 7.8,
  });
  assertAll(from(5.2, 7.9), 'pace', -1e-6, 1e-6);
  assertAll(from(8.3), 'delayS', 0, 0.55);
  assertAll(from(8.5), 'pace', 0.9, 1.1);
  assertAll(from(1), 'pace', -1e-6, Infinity);
  assertAll(from(21), 'delayS', 0, 0.03);
});

test('a page that is busy for a while does not take that for a bad line', () => {
  const from = watch({ seconds: 6, lateness: () => 0, isBusy: (nowS) => nowS > 2 && nowS < 2.5 });
  assertAll(from(2.6), 'delayS', 0, 0.03);
});

test('it keeps up with a server whose clock runs fast or slow', () => {
  for (const drift of [-0.002, 0.002]) {
    const from = watch({ seconds: 120, lateness: (timeS) => 0.3 + drift * timeS });
    assertAll(from(119), 'delayS', 0.3 + 119 * drift, 0.35 + 120 * drift);
    assertAll(from(2), 'pace', 0.9, 1.1);
  }
});

test('nothing is blended across a cut', () => {
  const playout = new Playout();
  const pairs = new Set();
  for (let ms = 0; ms < 600; ++ms) {
    const frame = ms / 100;
    if (frame <= 3 && ms % 100 === 0) playout.push(frame, ms / 1000, frame % 2 ? 0.1 : undefined);
    const { from, to } = playout.read(ms / 1000);
    if (from !== to) pairs.add(`${from} to ${to}`);
  }
  assert.deepEqual([...pairs], ['0 to 1', '2 to 3']);
});
