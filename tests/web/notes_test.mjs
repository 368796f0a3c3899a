// Notes that are written while other things happen, and the page on a phone.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { after, before, describe, test } from 'node:test';
import { keepPicture, launch, viewerFor } from './support/browser.mjs';
import { writeStride } from './support/motions.mjs';
import { eventually, newFolder, serve } from './support/sinew.mjs';

describe('notes', () => {
  let browser, server;
  before(async () => {
    [browser, server] = await Promise.all([
      launch(),
      serve(['--play', writeStride(), '--takes', newFolder()]),
    ]);
    for (let i = 0; i < 12; ++i) await server.record(`take ${i}`, 1);
    await server.record('one', 60);
    await server.record('two', 60);
  });
  after(() => Promise.all([browser?.close(), server?.stop()]));

  const desk = {
    viewport: { width: 1000, height: 600 },
    deviceScaleFactor: process.env.SINEW_SCREENSHOTS ? 1 : 0.4,
  };
  const notesOn = async (take) =>
    (await server.take(take)).remarks.map(({ frame, text }) => [frame, text]);

  test('a note stays where it was begun, and nothing that is typed is lost', async (t) => {
    await server.command({ review: { take: 'one', frame: 20, paused: true } });
    const viewer = await viewerFor(t, browser, `${server.url}?review=true`, desk);
    const { page } = viewer;
    await viewer.sees('#frame-number', /^Frame 20$/);
    await page.click('#notes-tab');
    await page.fill('#note-text', 'Begun');
    await server.command({ review: { take: 'two', frame: 40, paused: true } });
    await viewer.sees('#frame-number', /^Frame 40$/);
    await viewer.sees('#note-place', 'On one at');
    await keepPicture(page, 'note');

    // The next is typed while the first is on its way.
    let release;
    const held = new Promise((resolve) => (release = resolve));
    await page.route('**/v1/control', (route) => held.then(() => route.continue()), { times: 1 });
    await page.press('#note-text', 'Enter');
    await page.keyboard.type('Next');
    release();
    await eventually('it arrives', async () => (await notesOn('one')).length);
    assert.deepEqual(await notesOn('one'), [[20, 'Begun']]);

    await page.route('**/v1/control', (route) => route.abort(), { times: 1 });
    await page.press('#note-text', 'Enter');
    await viewer.sees('#toast', 'does not answer');
    await viewer.until(() => document.querySelector('#note-text').value === 'Next');
    await page.press('#note-text', 'Enter');
    await viewer.sees('#notes', 'Next');

    await page.click('#notes .link:has-text("Edit")');
    await page.fill('#note-text', 'Né, again');
    await page.click('#note-send');
    await viewer.sees('#notes', 'Né, again');
    const [download] = await Promise.all([
      page.waitForEvent('download'),
      page.click('#note-export'),
    ]);
    assert.match(readFileSync(await download.path(), 'utf8'), /^\uFEFF[^]*"Né, again"/);
    await page.click('#notes .link:has-text("Delete")');
    await page.click('#notes .link:has-text("Really")');
    await viewer.sees('#notes', 'no notes yet');
    await page.click('#share');
    await viewer.sees('#share-title', 'The shared review of two');
    assert.match(await page.inputValue('#share-link'), /review=true/);
  });

  test('the live page hears of notes and of a review, and notes the recording', async (t) => {
    await server.command({ review: { take: '' } });
    const viewer = await viewerFor(t, browser, server.url, desk);
    const { page } = viewer;
    await server.command({ start_take: { name: 'now' } });
    await page.click('#notes-tab');
    await viewer.sees('#note-place', 'On now at');
    await page.fill('#note-text', 'Just then');
    const shown = (await viewer.text('#note-place')).slice(-11);
    await page.press('#note-text', 'Enter');
    await viewer.sees('#notices', 'on now: Just then');
    await server.command({ stop_take: {} });
    const [{ timecode }] = (await server.take('now')).remarks;
    const frameOf = (code) =>
      code.split(':').reduce((sum, part, i) => sum * (i < 3 ? 60 : 30) + Number(part), 0);
    assert.ok(Math.abs(frameOf(timecode) - frameOf(shown)) <= 1, `${timecode} for ${shown}`);

    await server.command({ review: { take: 'one', paused: true } });
    await viewer.sees('#review-news', 'A review of one');
    await keepPicture(page, 'live');
    await page.click('#review-news');
    await viewer.sees('#mode', 'Shared review');
  });

  test('on a phone a finger scrolls the lists, and the controls stay in sight', async (t) => {
    for (let frame = 0; frame < 40; ++frame)
      await server.command({ add_note: { take: 'one', frame, text: `Note ${frame}` } });
    const phone = {
      viewport: { width: 390, height: 760 },
      hasTouch: true,
      isMobile: true,
      deviceScaleFactor: desk.deviceScaleFactor,
    };
    const viewer = await viewerFor(t, browser, `${server.url}?take=one&paused=true`, phone);
    const { page } = viewer;
    const touch = await page.context().newCDPSession(page);
    const isInSight = async (selector) => {
      const { y, height } = await page.locator(selector).boundingBox();
      return y >= 0 && y + height <= page.viewportSize().height;
    };
    async function swipeUp(row) {
      const top = async () => (await page.locator(row).first().boundingBox()).y;
      const { x, y, width } = await page.locator('#panel').boundingBox();
      const before = await top();
      const at = (down) => [{ x: x + width / 2, y: y + down }];
      await touch.send('Input.dispatchTouchEvent', { type: 'touchStart', touchPoints: at(150) });
      for (const down of [130, 110, 90, 70])
        await touch.send('Input.dispatchTouchEvent', { type: 'touchMove', touchPoints: at(down) });
      await touch.send('Input.dispatchTouchEvent', { type: 'touchEnd', touchPoints: [] });
      await eventually(`${row} scrolls`, async () => (await top()) < before - 40);
    }
    await page.tap('#panel-toggle');
    await viewer.sees('#take-actions');
    await swipeUp('#takes a');
    await keepPicture(page, 'phone-takes');
    await page.click('#notes-tab');
    await swipeUp('#notes .row');
    for (const control of ['#note-text', '#note-send', '#circle', '#play'])
      assert.ok(await isInSight(control), control);
    await keepPicture(page, 'phone-notes');
    await page.setViewportSize({ width: 760, height: 360 });
    assert.ok((await isInSight('#note-send')) && (await isInSight('#play')));
    await keepPicture(page, 'phone-side');
  });
});
