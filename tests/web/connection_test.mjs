// Slow lines, stalls, servers that go away, and a browser that cannot draw.
import assert from 'node:assert/strict';
import { after, before, describe, test } from 'node:test';
import { launch, viewerFor } from './support/browser.mjs';
import { RATE, SPEED_M_PER_S, writeStride } from './support/motions.mjs';
import { newFolder, serve } from './support/sinew.mjs';
import { slowLink } from './support/slow_link.mjs';

describe('the connection', () => {
  const args = ['--play', writeStride(), '--takes', newFolder()];
  let browser;
  before(async () => (browser = await launch()));
  after(() => browser?.close());

  test('at 5 Mbit/s and 150 ms a stand-in moves until the character comes, and a stall passes', async (t) => {
    const server = await serve([...args, '--character', 'mannequin']);
    const line = await slowLink(server.port, { jitterMs: 40 });
    let release;
    const released = new Promise((resolve) => (release = resolve));
    const prepare = (page) =>
      page.route('**/v1/characters/*', (route) => released.then(() => route.continue()));
    t.after(() => server.stop().then(line.close));
    const viewer = await viewerFor(t, browser, line.url, { prepare });

    await viewer.draws('stand-in');
    await viewer.moves('LeftHand');
    await viewer.sees('#notices', 'Loading');
    release();
    await viewer.draws('model');
    assert.equal(await viewer.page.evaluate('spy.find("stand-in")'), undefined);

    await viewer.page.evaluate(() => {
      window.track = [];
      window.spy.onPicture = () => window.track.push(window.spy.joint('Hips')[2]);
    });
    await viewer.until(() => new Set(window.track).size >= 30);
    line.stall(true);
    await viewer.sees('#connection', 'Stalled');
    line.stall(false);
    await viewer.sees('#connection', /Connected|Unsteady/);
    await viewer.moves('Hips');
    const track = await viewer.page.evaluate('track');
    assert.deepEqual(
      track,
      [...track].sort((a, b) => a - b),
      'the actor never steps back',
    );
    assert.equal(viewer.requests.filter((url) => url.includes('v1/watch')).length, 1);
  });

  test('a take in slow motion is blended between its frames', async (t) => {
    const server = await serve(args);
    t.after(() => server.stop());
    await server.record('walk', 60);
    const viewer = await viewerFor(t, browser, `${server.url}?take=walk&speed=0.05&loop=true`);
    await viewer.until((stepM) => {
      const share = (window.spy.joint('Hips')?.[2] / stepM) % 1;
      return share > 0.2 && share < 0.8;
    }, SPEED_M_PER_S / RATE);
  });

  test('it says when the server is gone, and comes back by itself, in a take to the same frame', async (t) => {
    let server = await serve(args);
    t.after(() => server.stop());
    await server.record('again', 40);
    const viewer = await viewerFor(t, browser, server.url);
    async function restart(signal) {
      await server.stop(signal);
      await viewer.sees('#curtain', /does not answer.*keeps trying/);
      await viewer.sees('#connection', 'Reconnecting');
      server = await serve(args, { port: server.port });
      await viewer.page.waitForSelector('#curtain', { state: 'hidden' });
    }
    await viewer.draws('stand-in');
    await restart('SIGKILL');
    await viewer.moves('LeftHand');

    await viewer.page.click('#panel-toggle');
    await viewer.page.click('#takes a:has-text("again")');
    await viewer.page.locator('#scrubber:enabled').fill('25');
    await viewer.sees('#frame-number', /^Frame 25$/);
    const reopened = viewer.page.waitForEvent('websocket');
    await restart('SIGTERM');
    const query = new URL((await reopened).url()).searchParams;
    assert.deepEqual([query.get('frame'), query.get('paused')], ['25', 'true']);
    await viewer.page.click('#play');
    await viewer.moves('LeftHand');
  });

  test('it says when WebSockets are blocked, and when there is no WebGL', async (t) => {
    const server = await serve(args);
    t.after(() => server.stop());
    const prepare = (page) =>
      page.addInitScript(() => {
        const { WebSocket } = window;
        window.WebSocket = class extends WebSocket {
          constructor(url) {
            super(String(url).replace('watch', 'nothing'));
          }
        };
      });
    const viewer = await viewerFor(t, browser, server.url, { prepare });
    await viewer.sees('#curtain', 'WebSockets do not get through');
    await viewer.page.addInitScript(() => (HTMLCanvasElement.prototype.getContext = () => null));
    await viewer.page.reload();
    await viewer.sees('#curtain', /needs WebGL 2.*sinew-view/);
  });
});
