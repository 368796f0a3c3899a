// node tests/web/measure.mjs [CHARACTER]: how soon and how evenly the viewer shows a live capture.
import { statSync } from 'node:fs';
import { loadavg } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { launch, openViewer } from './support/browser.mjs';
import { writeStride } from './support/motions.mjs';
import { pageFolder, serve, sinew } from './support/sinew.mjs';
import { slowLink } from './support/slow_link.mjs';

const STARTS = 5;
const SETTLE_MS = 2000;
const WATCH_MS = 12_000;
const STALL_MS = 3000;
const CAUGHT_UP_S = 0.5;

/** In the page. The actor strides along +Z at one speed, so the hips' z is a clock. */
function notePictures(hips) {
  window.pictures = [];
  window.spy.onPicture = () => {
    const z = window.spy.joint(hips)?.[2];
    const picture = { z, dueMs: document.timeline.currentTime, doneMs: performance.now() };
    if (z !== undefined) window.pictures.push({ ...picture, dressed: !!window.spy.find('model') });
  };
}

const median = (values) => [...values].sort((a, b) => a - b)[values.length >> 1];
const seconds = (ms) => `${(ms / 1000).toFixed(2)} s`;
const spread = (ms) =>
  `${seconds(median(ms))} (${seconds(Math.min(...ms))} to ${seconds(Math.max(...ms))})`;

async function open(url) {
  const prepare = (page) => page.addInitScript(notePictures, hips);
  const viewer = await openViewer(browser, url, {
    viewport: { width: 1280, height: 720 },
    prepare,
    restMs: 0,
  });
  await viewer.until(() => window.pictures.filter(({ dressed }) => dressed).length > 1);
  return viewer;
}

async function measureStart(url) {
  const [moving, dressed] = [[], []];
  for (let i = 0; i < STARTS; ++i) {
    const viewer = await open(url);
    const pictures = await viewer.page.evaluate('pictures');
    moving.push(pictures.find(({ z }) => z !== pictures[0].z).doneMs);
    dressed.push(pictures.filter((picture) => picture.dressed)[1].doneMs);
    await viewer.close();
  }
  console.log(`  a figure moves after ${spread(moving)}, the character after ${spread(dressed)}`);
}

/** Metres a millisecond, from each picture to the next. */
const pacesOf = (pictures) =>
  pictures.slice(1).map(({ z, dueMs }, i) => (z - pictures[i].z) / (dueMs - pictures[i].dueMs));

async function measurePace(url, line) {
  const viewer = await open(url);
  const picturesOver = async (ms) => {
    await viewer.page.evaluate('pictures = []');
    await sleep(ms);
    return viewer.page.evaluate('pictures');
  };
  await sleep(SETTLE_MS);
  const pictures = await picturesOver(WATCH_MS);
  const paces = pacesOf(pictures);
  const usual = median(paces);
  const uneven = paces.filter((pace) => Math.abs(pace / usual - 1) > 0.15).length;
  console.log(
    `  ${paces.length} pictures in ${seconds(WATCH_MS)}; ${uneven} over 15% off the pace`,
  );

  if (line) {
    const delayMs = ({ z, dueMs }) => dueMs - z / usual;
    const last = (await picturesOver(500)).at(-1);
    line.stall(true);
    await sleep(STALL_MS);
    const freedMs = await viewer.page.evaluate('performance.now()');
    line.stall(false);
    const back = (await picturesOver(3000)).find(
      (each) => delayMs(each) - delayMs(last) < 1000 * CAUGHT_UP_S,
    );
    const recovery = back ? seconds(back.doneMs - freedMs) : 'over 3 s';
    console.log(`  after a stall of ${seconds(STALL_MS)}, back at the present in ${recovery}`);
  }
  await viewer.close();
}

const character = process.argv[2] ?? 'mannequin';
const hips =
  character === 'mannequin' ? 'Hips' : JSON.parse(sinew('info', character, '--json')).bones.Hips;
const browser = await launch();
const server = await serve(['--play', writeStride(400), '--character', character]);
console.log(`script: ${statSync(join(pageFolder, 'viewer.js.gz')).size} bytes compressed`);
console.log(`load average: ${loadavg()[0]}`);
console.log('loopback');
await measureStart(server.url);
await measurePace(server.url);
const line = await slowLink(server.port, { bitsPerS: 5e6, roundTripMs: 150, jitterMs: 40 });
console.log('5 Mbit/s, a round trip of 150 ms, and up to 40 ms of jitter each way');
await measureStart(line.url);
await measurePace(line.url, line);
line.close();
await Promise.all([browser.close(), server.stop()]);
