// The live capture: what is drawn, and how the view is moved.
import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, before, describe, test } from 'node:test';
import { launch, openViewer, viewerFor } from './support/browser.mjs';
import { assertNear, distance, plus } from './support/geometry.mjs';
import { writeStride } from './support/motions.mjs';
import { eventually, newFolder, serve } from './support/sinew.mjs';

const SCENE = `
version = 1
[[actor]]
name = "hero"
character = "mannequin"
[[clip]]
take = "performer"
from = 1.5
to = 6
[[object]]
name = "ball"
shape = "sphere"
position = [3, 1, 0]
[[camera]]
name = "high"
position = [0, 5, 9]
look_at = "hero"
`;

describe('the live capture', () => {
  let browser, server;
  before(async () => {
    const args = ['--play', writeStride(), '--character', 'mannequin', '--takes', newFolder()];
    [browser, server] = await Promise.all([launch(), serve(args)]);
  });
  after(() => Promise.all([browser?.close(), server?.stop()]));

  const pictures = async ({ page, until }, count) =>
    until((last) => window.spy.pictures >= last, count + (await page.evaluate('spy.pictures')));
  const eyeFromHips = async ({ page }) =>
    plus(...(await page.evaluate(() => [window.spy.eye(), window.spy.joint('Hips')])), -1);

  /** The mannequin's chest is white, and the room is dark. */
  async function assertMannequinIsLit({ page }) {
    const [chest, room] = await page.evaluate(() => {
      const [x, y, z] = window.spy.joint('Spine1');
      return [window.spy.colourAt([x, y + 0.08, z]), window.spy.colourAt([x + 1, y + 0.5, z - 1])];
    });
    assert.ok(chest[0] > 110 && Math.max(...room) < 60, `the chest is ${chest}, the room ${room}`);
  }

  describe('with a mouse', () => {
    let viewer;
    before(async () => (viewer = await openViewer(browser, server.url)));
    after(() => viewer.close());

    async function drag(button, dx) {
      const { mouse } = viewer.page;
      await mouse.move(200, 250);
      await mouse.down({ button });
      await mouse.move(200 + dx, 250, { steps: 2 });
      await mouse.up({ button });
      await pictures(viewer, 2);
    }

    test('a lit character moves, from under 300 kB of script', async () => {
      await viewer.draws('model');
      await viewer.moves('LeftHand');
      await assertMannequinIsLit(viewer);
      const sizes = await viewer.page.evaluate(() =>
        performance
          .getEntriesByType('resource')
          .filter(({ name }) => /\.(js|wasm)$/.test(name))
          .map((script) => script.encodedBodySize),
      );
      const bytes = sizes.reduce((sum, size) => sum + size, 0);
      assert.ok(bytes > 50_000 && bytes < 300_000, `the scripts are ${sizes} bytes`);
    });

    test('it gives the name, the time of day and the state of the connection', async () => {
      assert.equal(await viewer.text('#title'), 'stride.bvh');
      await viewer.sees('#connection', /Connected|Unsteady/);
      const [hours, minutes, seconds, frames] = (await viewer.text('#timecode'))
        .split(':')
        .map(Number);
      const shown = new Date().setHours(hours, minutes, seconds);
      const apartS = Math.abs(Date.now() - shown) / 1000;
      assert.ok(frames < 30 && Math.min(apartS, 86400 - apartS) < 60);
    });

    test('it says when a take is being recorded', async () => {
      assert.equal(await viewer.page.isVisible('#recording'), false);
      await server.command({ start_take: { name: 'first' } });
      await viewer.sees('#recording', 'first');
      await server.command({ stop_take: {} });
      await viewer.page.waitForSelector('#recording', { state: 'hidden' });
    });

    test('the view follows the actor until it is told not to', async () => {
      const hipsZ = () => viewer.page.evaluate('spy.joint("Hips")[2]');
      const eyeTravel = async () => {
        const [start, startZ] = [await viewer.page.evaluate('spy.eye()'), await hipsZ()];
        await eventually('the actor walks on', async () => (await hipsZ()) > startZ + 0.7);
        return distance(start, await viewer.page.evaluate('spy.eye()'));
      };
      assert.ok((await eyeTravel()) > 0.2);
      await viewer.page.click('#follow');
      await viewer.sees('#follow[aria-pressed=false]');
      assert.ok((await eyeTravel()) < 1e-6);
      await viewer.page.keyboard.press('f');
      await viewer.sees('#follow[aria-pressed=true]');
    });

    test('a drag orbits, the wheel zooms, a right drag pans, and reset undoes them', async () => {
      await viewer.page.click('#reset');
      await pictures(viewer, 2);
      const first = await eyeFromHips(viewer);
      await drag('left', 110);
      assert.ok(first[0] > 1 && (await eyeFromHips(viewer))[0] < -1);
      await viewer.page.mouse.wheel(0, 1500);
      await eventually('it is further', async () => Math.hypot(...(await eyeFromHips(viewer))) > 7);
      await drag('right', 60);
      await viewer.sees('#follow[aria-pressed=false]');
      await viewer.page.click('#reset');
      await eventually('it is back', async () => distance(await eyeFromHips(viewer), first) < 0.6);
    });

    test('it draws again when the browser gives the GPU back', async () => {
      await viewer.page.evaluate('spy.renderer.forceContextLoss()');
      await viewer.sees('#curtain', 'stopped the picture');
      await viewer.page.evaluate('spy.renderer.forceContextRestore()');
      await viewer.page.waitForSelector('#curtain', { state: 'hidden' });
      await pictures(viewer, 2);
      await assertMannequinIsLit(viewer);
    });

    test('it wears the character that the operator chooses', async () => {
      const model = await viewer.page.evaluate('spy.find("model").id');
      await server.command({ set_character: { character: 'brute' } });
      await viewer.until((old) => window.spy.find('model')?.id > old, model);
      assert.ok(viewer.requests.some((url) => url.endsWith('/v1/characters/brute')));
      assert.equal(await viewer.page.evaluate('spy.find("cast").children.length'), 1);
      await server.command({ set_character: { character: 'mannequin' } });
    });
  });

  test('on a phone everything fits, and a pinch zooms', async (t) => {
    const phone = { viewport: { width: 320, height: 560 }, isMobile: true, hasTouch: true };
    const viewer = await viewerFor(t, browser, server.url, phone);
    await viewer.draws('model');
    const before = Math.hypot(...(await eyeFromHips(viewer)));
    const touches = await viewer.page.context().newCDPSession(viewer.page);
    for (const [type, apart] of [
      ['touchStart', 30],
      ['touchMove', 60],
      ['touchMove', 90],
      ['touchEnd'],
    ]) {
      const touchPoints = apart ? [160 - apart, 160 + apart].map((x) => ({ x, y: 400 })) : [];
      await touches.send('Input.dispatchTouchEvent', { type, touchPoints });
    }
    await eventually(
      'it is nearer',
      async () => Math.hypot(...(await eyeFromHips(viewer))) < 0.6 * before,
    );
    assert.equal(await viewer.page.getAttribute('#follow', 'aria-pressed'), 'true');

    await server.record('short', 10);
    await server.command({ start_take: { name: 'growing' } });
    t.after(() => server.command({ stop_take: {} }));
    await viewer.page.tap('#panel-toggle');
    await viewer.page.tap('#takes a:has-text("short")');
    await viewer.sees('#play:enabled');
    // A playback's stream does not say so, but the list of takes does.
    await viewer.sees('#recording', 'growing');
    const outside = await viewer.page.$$eval('button, select, #timecode', (controls) =>
      controls
        .filter((control) => control.getBoundingClientRect().right > 320)
        .map((control) => control.id),
    );
    assert.deepEqual(outside, []);
  });

  test('an edited scene is shown through its own camera', async (t) => {
    const file = join(newFolder(), 'scene.toml');
    writeFileSync(file, SCENE);
    const scene = await serve(['--play', file]);
    t.after(() => scene.stop());
    const viewer = await viewerFor(t, browser, scene.url);
    await viewer.draws('ball');
    await viewer.moves('LeftHand');
    await viewer.sees('#shot[aria-pressed=true][aria-label$=high]');
    assertNear(await viewer.page.evaluate('spy.eye()'), [0, 5, 9], 1e-4, 'the eye');
    assertNear(await viewer.page.evaluate('spy.find("ball").position.toArray()'), [3, 1, 0], 1e-4);
  });

  test('the finer shading for a GPU draws the character too', async (t) => {
    const hideRenderersName = () => {
      const { getExtension } = WebGL2RenderingContext.prototype;
      WebGL2RenderingContext.prototype.getExtension = function (name) {
        return name === 'WEBGL_debug_renderer_info' ? null : getExtension.call(this, name);
      };
    };
    const prepare = (page) => page.addInitScript(hideRenderersName);
    const viewer = await viewerFor(t, browser, server.url, { prepare });
    await viewer.draws('model');
    assert.equal(
      await viewer.page.evaluate('spy.find("Body").material.type'),
      'MeshStandardMaterial',
    );
    await assertMannequinIsLit(viewer);
  });
});
