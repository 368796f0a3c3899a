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

  const tokenIn = (link) => new URL(link).searchParams.get('token');
  const ask = (link, route) => fetch(`${server.url}v1/${route}?token=${tokenIn(link)}`);
  const accessOf = async (link) => (await ask(link, 'access')).json();
  async function sharedLink({ page, sees }) {
    await page.click('#share');
    await sees('#share-dialog');
    return page.inputValue('#share-link');
  }

  test('a guest shares a new token for one take, which ends with their own', async (t) => {
    const own = share('walk', 'secret', '--live', '--review', '--expires', '1h');
    const viewer = await viewerFor(t, browser, `${own}&take=walk&paused=true`);
    const link = await sharedLink(viewer);
    const [giver, given] = await Promise.all([accessOf(own), accessOf(link)]);
    assert.notEqual(tokenIn(link), tokenIn(own));
    assert.deepEqual(
      [given.rights, given.takes, given.live, given.expires_unix_s],
      [['watch'], ['walk'], false, giver.expires_unix_s],
    );
    await server.command({ revoke: { id: giver.id } });
    assert.equal((await ask(link, 'access')).status, 401);
  });

  test('the dialog chooses characters, and its link follows the take through a rename', async (t) => {
    await server.record('run', 20);
    const own = `${server.url}?token=${lasting}&take=run&paused=true&character=brute`;
    const viewer = await viewerFor(t, browser, own);
    const charactersOf = async (link) => (await (await ask(link, 'characters')).json()).characters;
    await viewer.until(() => document.querySelectorAll('#character option').length > 3);
    const first = await sharedLink(viewer);
    assert.deepEqual(await charactersOf(first), ['brute', 'mannequin']);
    await viewer.page.uncheck('#share-characters [value=brute]');
    await viewer.page.check('#share-characters [value=sprinter]');
    await viewer.sees('#share-terms', 'its own characters and sprinter,');
    const link = await viewer.page.inputValue('#share-link');
    assert.deepEqual(await charactersOf(link), ['mannequin', 'sprinter']);

    await server.command({ rename_take: { take: 'run', name: 'sprint' } });
    await server.record('run', 5);
    await viewer.page.goto(link);
    await viewer.sees('#title', 'sprint');
    await viewer.draws('model');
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
