// Playing takes and remarking on them.
import assert from 'node:assert/strict';
import { after, before, describe, test } from 'node:test';
import { launch, openViewer, viewerFor } from './support/browser.mjs';
import { distance, inWorld } from './support/geometry.mjs';
import { writeStride } from './support/motions.mjs';
import { eventually, newFolder, serve } from './support/sinew.mjs';

const ODD_NAME = "50% & #1 'b' +é";
const MARKUP = '<img src=x onerror="window.ran=1"><b>bold</b>';

describe('takes', () => {
  let browser, server, viewer, page, take;
  before(async () => {
    const takes = ['--takes', newFolder()];
    const recorder = await serve(['--play', writeStride(), ...takes]);
    const launched = launch();
    await recorder.record(ODD_NAME, 10);
    take = await recorder.record('walk', 150);
    await recorder.stop();
    [browser, server] = await Promise.all([launched, serve(takes)]);
    viewer = await openViewer(browser, server.url, {
      viewport: { width: 1000, height: 530 },
      deviceScaleFactor: 0.5,
    });
    ({ page } = viewer);
  });
  after(() => viewer?.close().finally(() => Promise.all([browser.close(), server.stop()])));

  const frameNumber = async () => Number((await viewer.text('#frame-number')).split(' ')[1]);

  /** Waits until the hand is drawn where that frame of the take has it. */
  async function showsFrame(frame, watcher = viewer) {
    const { skeleton } = (await server.ask('v1/takes/walk/scene')).actors[0].character;
    const { frames } = await server.ask(`v1/takes/walk/frames?count=${frame + 1}`);
    const hand = skeleton.joints.findIndex(({ name }) => name === 'LeftHand');
    const wanted = inWorld(skeleton, frames.at(-1).actors[0].character_pose, hand);
    await eventually(`frame ${frame} is drawn`, async () => {
      const drawn = await watcher.page.evaluate('spy.joint("LeftHand")');
      return drawn && distance(drawn, wanted) < 0.001;
    });
    await watcher.sees('#frame-number', new RegExp(`^Frame ${frame}$`));
  }

  test('with nothing live it says so, and lists the takes, the newest first', async () => {
    await viewer.sees('#curtain', 'Nothing is live');
    assert.deepEqual(await page.locator('#takes .name').allInnerTexts(), ['walk', ODD_NAME]);
    await page.fill('#search', '#1');
    await viewer.until(() => document.querySelectorAll('#takes a').length === 1);
    await page.click('#takes a');
    await viewer.sees('#title', ODD_NAME);
    await viewer.moves('LeftHand');
    await page.fill('#search', '');
  });

  test('a click on a take plays it, and puts it in the address', async () => {
    await page.click('#takes a:has-text("walk")');
    await viewer.sees('#title', 'walk');
    await eventually('it plays', async () => (await frameNumber()) > 20);
    assert.equal(new URL(page.url()).searchParams.get('take'), 'walk');
  });

  test('it pauses, steps and scrubs to exact frames', async () => {
    await page.click('#play');
    await viewer.sees('#play[aria-label=Play]');
    await showsFrame(await frameNumber());
    await page.keyboard.press('Home');
    for (let i = 0; i < 3; ++i) await page.keyboard.press('ArrowRight');
    await page.click('#step-forward');
    await showsFrame(4);
    await page.click('#step-back');
    await showsFrame(3);
    await page.focus('#speed');
    await page.keyboard.press('ArrowRight');
    await showsFrame(4);
    assert.equal(await page.inputValue('#speed'), '1');
    await viewer.until(() => new URL(location).searchParams.get('frame') === '4');

    const { x, y, width, height } = await page.locator('#scrubber').boundingBox();
    await page.mouse.move(x + 0.2 * width, y + height / 2);
    await page.mouse.down();
    await page.mouse.move(x + 0.5 * width, y + height / 2, { steps: 4 });
    await page.mouse.up();
    const middle = Number(await page.inputValue('#scrubber'));
    assert.ok(Math.abs(middle - take.frames / 2) < 2);
    await showsFrame(middle);
  });

  test('without a loop it stops at the end, or backward at the start', async () => {
    await page.click('#loop');
    await page.selectOption('#speed', '4');
    await page.click('#play');
    await showsFrame(take.frames - 1);
    await viewer.sees('#play[aria-label=Play]');
    await page.locator('#scrubber').fill('20');
    await page.selectOption('#speed', '-1');
    await page.click('#play');
    await showsFrame(0);
    await viewer.sees('#play[aria-label=Play]');
  });

  test('with a loop it goes round', async () => {
    await page.selectOption('#speed', '1');
    await page.click('#loop');
    await page.keyboard.press('End');
    await page.click('#step-back');
    await showsFrame(take.frames - 2);
    await page.keyboard.press('Space');
    await eventually('it starts again', async () => (await frameNumber()) < take.frames - 20);
    await viewer.sees('#play[aria-label=Pause]');
  });

  test('a note is left on the frame that is shown, stays text, and leads back there', async () => {
    await page.locator('#scrubber').fill('77');
    await showsFrame(77);
    const timecode = await viewer.text('#timecode');
    await page.click('#notes-tab');
    await page.fill('#note-author', '<i>Ann</i>');
    await page.fill('#note-text', MARKUP);
    await page.press('#note-text', 'Enter');
    await viewer.sees('#notes', MARKUP);
    const [note] = (await server.take('walk')).remarks;
    assert.deepEqual(
      [note.frame, note.author, note.text, note.timecode],
      [77, '<i>Ann</i>', MARKUP, timecode],
    );
    assert.equal(await page.locator('#notes-page :is(img, b, i)').count(), 0);
    for (const way of ['#notes .row', '#pins button']) {
      await page.locator('#scrubber').fill('5');
      await showsFrame(5);
      await page.click(way);
      await showsFrame(77);
    }
  });

  test('a note that is refused is explained, and is not lost', async () => {
    await page.fill('#note-text', 'é'.repeat(2003));
    await page.click('#note-send');
    await viewer.sees('#toast', '2000 letters: 3 too many');
    assert.equal((await page.inputValue('#note-text')).length, 2003);
    await page.fill('#note-text', '');
  });

  test('a take is circled, and the list can show only those', async () => {
    await page.click('#circle');
    await viewer.sees('#circle', 'Circled');
    assert.equal((await server.take('walk')).circled, true);
    await page.click('#takes-tab');
    await page.click('#only-circled');
    await viewer.until(() => document.querySelectorAll('#takes a').length === 1);
    await viewer.sees('#takes a', 'walk');
  });

  test('a link to a moment opens on that frame', async (t) => {
    await page.locator('#scrubber').fill('42');
    await page.click('#share');
    await viewer.sees('#share-dialog');
    const link = await page.inputValue('#share-link');
    await page.keyboard.press('Escape');
    await showsFrame(42, await viewerFor(t, browser, link));
  });

  test('going back opens the take before, and one that is not there is explained', async () => {
    await page.goBack();
    await viewer.sees('#title', ODD_NAME);
    await page.goto(`${server.url}?take=gone&frame=nonsense&speed=99`);
    await viewer.sees('#curtain', 'The take cannot be shown');
  });
});
