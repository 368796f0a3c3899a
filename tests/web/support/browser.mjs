// Headless Chromium, and a page of it whose drawing can be inspected.
import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { require } from './packages.mjs';
import { eventually, PATIENCE_MS } from './sinew.mjs';
import { installSpy } from './spy.mjs';

export function launch() {
  const onPath = process.env.PATH.split(delimiter).map((folder) => join(folder, 'chromium'));
  const executablePath = process.env.SINEW_CHROMIUM ?? onPath.find(existsSync);
  assert.ok(executablePath, 'install chromium, or name it in SINEW_CHROMIUM');
  const args = ['--disable-gpu', '--enable-unsafe-swiftshader', '--disable-quic'];
  return require('playwright-core').chromium.launch({ executablePath, args });
}

/**
 * Opens a link. `close` fails if the page threw, broke its Content-Security-Policy, or asked another
 * origin for anything. `prepare` gets the page before it loads, and `restMs` is the spy's.
 */
export async function openViewer(browser, link, { prepare, restMs = 1000, ...options } = {}) {
  const context = await browser.newContext({ viewport: { width: 480, height: 360 }, ...options });
  const page = await context.newPage();
  page.setDefaultTimeout(PATIENCE_MS);
  const faults = [];
  const requests = [];
  page.on('pageerror', (error) => faults.push(error.stack));
  page.on('console', (line) => {
    if (/Content.Security.Policy|Shader Error|GL_INVALID/.test(line.text()))
      faults.push(line.text());
  });
  context.on('request', (request) => requests.push(request.url()));
  page.on('websocket', (socket) => requests.push(socket.url().replace('ws', 'http')));
  await page.addInitScript(installSpy, restMs);
  await prepare?.(page);
  await page.goto(link);

  const text = (selector) => page.locator(selector).innerText();
  const until = (condition, argument) => page.waitForFunction(condition, argument);
  return {
    page,
    requests,
    text,
    until,
    /** Waits until that element is visible with text that matches. */
    sees: (selector, hasText) => page.locator(selector, { hasText }).first().waitFor(),
    /** Waits until an object of that name is in the picture. */
    draws: (name) => until((name) => window.spy.find(name), name),
    /** Waits until that joint has been drawn in several places. */
    async moves(joint) {
      const places = new Set();
      await eventually(`${joint} moves`, async () => {
        const place = await page.evaluate((name) => window.spy.joint(name), joint);
        return place && places.add(String(place)).size >= 4;
      });
    },
    async close() {
      await context.close();
      const isForeign = (url) =>
        !url.startsWith('data:') && new URL(url).origin !== new URL(link).origin;
      assert.deepEqual([...faults, ...requests.filter(isForeign)], []);
    },
  };
}

/** A viewer that is closed, and checked, when the test ends. */
export async function viewerFor(test, browser, link, options) {
  const viewer = await openViewer(browser, link, options);
  test.after(() => viewer.close());
  return viewer;
}

/** For a person to judge, where SINEW_SCREENSHOTS names a folder. */
export async function keepPicture(page, name) {
  const folder = process.env.SINEW_SCREENSHOTS;
  if (folder) await page.screenshot({ path: join(folder, `${name}.png`) });
}
