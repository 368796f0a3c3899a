// A take's timecode, sound and reference video.
import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { launch, viewerFor } from './support/browser.mjs';
import { writeStride } from './support/motions.mjs';
import { eventually, newFolder, serve } from './support/sinew.mjs';

const CAMERA =
  'videotestsrc is-live=true ! video/x-raw,width=160,height=120 ! videoconvert ! appsink';
const VIDEO_FRAME_S = 1 / 30;

/** A minute of a tone that swells and fades, as Sun's .au. */
function writeTone() {
  const header = [0x2e736e64, 24, 0xffffffff, 2, 8000, 1];
  const bytes = Buffer.alloc(24 + 60 * 8000);
  header.forEach((word, i) => bytes.writeUInt32BE(word, 4 * i));
  for (let i = 24; i < bytes.length; ++i)
    bytes.writeInt8(100 * Math.sin(i / 3) * Math.sin(i / 2000), i);
  const path = join(newFolder(), 'tone.au');
  writeFileSync(path, bytes);
  return path;
}

test('sound and video stay in step with the take, paused and playing', async (t) => {
  const takes = ['--takes', newFolder()];
  const media = ['--sound', writeTone(), '--video', CAMERA];
  const recorder = await serve(['--play', writeStride(), ...takes, ...media]);
  const launched = launch();
  const take = await recorder.record('walk', 240);
  await recorder.stop();
  const [browser, server] = await Promise.all([launched, serve(takes)]);
  const viewer = await viewerFor(t, browser, `${server.url}?take=walk&frame=40&paused=true`, {
    viewport: { width: 1000, height: 530 },
    deviceScaleFactor: 0.5,
  });
  t.after(() => Promise.all([browser.close(), server.stop()]));
  const { page } = viewer;
  const listed = (await server.ask('v1/takes/walk/media')).media;
  const delayS = (await server.ask('v1/takes/walk/scene')).smoothing_delay_s;

  const isInStep = async (paused) => {
    const { frame, elements } = await page.evaluate(() => ({
      frame: Number(document.querySelector('#frame-number').innerText.split(' ')[1]),
      elements: ['#sound', '#reference'].map((id) => {
        const { currentTime, paused, readyState } = document.querySelector(id);
        return { currentTime, paused, readyState };
      }),
    }));
    return listed.every(({ is_video, start_s, pace }) => {
      const element = elements[Number(is_video)];
      const offS = start_s + pace * element.currentTime - (frame / take.rate - delayS);
      return element.readyState >= 2 && element.paused === paused && Math.abs(offS) < VIDEO_FRAME_S;
    });
  };
  assert.equal(listed.length, 2);
  await viewer.sees('#frame-number', /^Frame 40$/);
  await eventually('both stand at that frame', () => isInStep(true));
  await viewer.sees('#waveform');
  await viewer.until(() => {
    const canvas = document.querySelector('#waveform');
    const { data } = canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height);
    return data.some(Boolean);
  });
  await page.click('#loop');
  await page.click('#play');
  await eventually('both play along', () => isInStep(false));
});
