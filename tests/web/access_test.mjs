// Links and what their tokens allow, and the shared review.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { after, before, describe, test } from 'node:test';
import { launch, viewerFor } from './support/browser.mjs';
import { writeStride } from './support/motions.mjs';
import { newFolder, serve, sinew } from './support/sinew.mjs';

describe('a server with tokens', () => {
  let browser, server, token, lasting;
  before(async () => {
    const tokens = ['--tokens', join(newFolder(), 'tokens.toml')];
    token = sinew('token', 'add', 'desk', '--rights', 'watch,review,operate', ...tokens);
    lasting = sinew('token', 'add', 'wall', '--rights', 'watch', ...tokens);
    const args = ['--play', writeStride(), '--character', 'mannequin', '--takes', newFolder()];
    [browser, server] = await Promise.all([launch(), serve([...args, ...tokens], { token })]);
    await server.record('secret', 5);
    await server.record('walk', 60);
  });
  after(() => Promise.all([browser?.close(), server?.stop()]));

  const share = (...args) => sinew('share', ...args, '--server', `${server.url}?token=${token}`);

  test('no token, a wrong one and an expired one are each explained', async (t) => {
    const { token: expired } = await server.command({ share: { live: true, seconds: 0.001 } });
    const viewer = await viewerFor(t, browser, server.url);
    await viewer.sees('#curtain', /needs a token.*sinew share/);
    for (const bad of ['wrong', expired]) {
      await viewer.page.goto(`${server.url}?token=${bad}`);
      await viewer.sees('#curtain', /has expired.*a new one/);
      await viewer.sees('#connection', 'Refused');
    }
  });

  test('a link to a take shows that alone, offers no more than it may, and ends when revoked', async (t) => {
    const link = share('walk');
    const viewer = await viewerFor(t, browser, link);
    const { page } = viewer;
    await viewer.draws('model');
    await viewer.moves('LeftHand');
    await page.keyboard.press('Space');
    await page.click('#panel-toggle');
    await viewer.sees('#take-actions');
    await viewer.sees('#takes a');
    assert.deepEqual(await page.locator('#takes .name').allInnerTexts(), ['walk']);
    assert.equal(await page.isVisible('#go-live'), false);
    await page.click('#notes-tab');
    for (const control of ['#note-form', '#circle', '#present']) {
      assert.equal(await page.isVisible(control), false, control);
    }

    await page.goto(link.replace('take=walk', 'take=secret'));
    await viewer.sees('#curtain', 'not for this take');

    await page.goto(`${link}&paused=true`);
    await viewer.sees('#connection', /Connected|Unsteady/);
    const { id } = await (await fetch(link.replace('/?', '/v1/access?'))).json();
    await server.command({ revoke: { id } });
    await viewer.sees('#curtain', /revoked.*a new one/);
  });

  test('a link to a moment passes on a token that expires, and none that lasts', async (t) => {
    const passing = new URL(share('walk')).searchParams.get('token');
    const linkWith = (own) => `${server.url}?token=${own}&take=walk&paused=true`;
    const { page, sees } = await viewerFor(t, browser, linkWith(passing));
    async function sharedToken() {
      await page.click('#share');
      await sees('#share-dialog');
      return new URL(await page.inputValue('#share-link')).searchParams.get('token');
    }
    assert.equal(await sharedToken(), passing);
    await page.goto(linkWith(lasting));
    assert.equal(await sharedToken(), null);
  });

  test('an operator shares a link that can only watch, and leads a review', async (t) => {
    const operator = await viewerFor(
      t,
      browser,
      `${server.url}?token=${token}&take=walk&frame=30&paused=true`,
    );
    await operator.page.click('#share');
    await operator.sees('#share-dialog');
    const given = new URL(await operator.page.inputValue('#share-link'));
    const access = await (await fetch(`${server.url}v1/access${given.search}`)).json();
    assert.deepEqual([access.rights, access.takes, access.live], [['watch'], ['walk'], false]);
    await operator.page.keyboard.press('Escape');

    const guest = await viewerFor(t, browser, share('--all-takes', '--review'));
    await guest.sees('#curtain', 'Waiting for the review');
    await operator.page.click('#panel-toggle');
    await operator.page.click('#present');
    await guest.sees('#frame-number', /^Frame 30$/);
    await guest.sees('#title', 'walk');
    assert.equal(await guest.page.isDisabled('#play'), true);

    await operator.sees('#mode', 'Shared review');
    await operator.page.click('#step-forward');
    await guest.sees('#frame-number', /^Frame 31$/);

    await guest.page.keyboard.press('n');
    await guest.page.fill('#note-text', 'Again, but slower');
    await guest.page.press('#note-text', 'Enter');
    await operator.page.click('#notes-tab');
    await operator.sees('#notes', 'Again, but slower');
    assert.equal((await server.take('walk')).remarks.at(-1).frame, 31);

    await operator.page.click('#present');
    await guest.sees('#curtain', 'Waiting for the review');
    await guest.until(() => !window.spy.joint('Hips'));
  });
});
