// Having the server solve a take.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { request } from 'node:http';
import { join } from 'node:path';
import { text as textOf } from 'node:stream/consumers';
import { after, before, describe, test } from 'node:test';
import { keepPicture, launch, viewerFor } from './support/browser.mjs';
import { eventually, newFolder, serve, sinew } from './support/sinew.mjs';

describe('uploads', () => {
  let browser, server, token, watcher;
  const [shoot, takes] = [join(newFolder(), 'shoot'), newFolder()];
  const bytesOf = (name) => readFileSync(join(shoot, name));
  before(async () => {
    const launched = launch();
    const tokens = ['--tokens', join(newFolder(), 'tokens.toml')];
    token = sinew('token', 'add', 'desk', '--rights', 'watch,review,operate', ...tokens);
    watcher = sinew('token', 'add', 'wall', '--rights', 'watch,review', ...tokens);
    sinew('simulate', 'shoot', '-o', shoot);
    writeFileSync(join(takes, 'pair.c3d'), bytesOf('handshake.c3d'));
    [browser, server] = await Promise.all([
      launched,
      serve(['--takes', takes, ...tokens], { token }),
    ]);
  });
  after(() => Promise.all([browser?.close(), server?.stop()]));

  const ask = (route, options, as = token) =>
    fetch(`${server.url}v1/${route}`, { ...options, headers: { Authorization: `Bearer ${as}` } });
  const newUpload = async () =>
    `uploads/${(await server.ask('v1/uploads', { method: 'POST' })).id}`;
  const put = (route, name, body) =>
    ask(`${route}?name=${encodeURIComponent(name)}`, { method: 'PUT', body });
  async function outcomeOf(route) {
    assert.equal((await ask(route, { method: 'POST' })).status, 200);
    return eventually('it is over', async () => {
      const upload = await server.ask(`v1/${route}`);
      return ['done', 'failed'].includes(upload.state) && upload;
    });
  }
  const desk = {
    viewport: { width: 1100, height: 720 },
    deviceScaleFactor: process.env.SINEW_SCREENSHOTS ? 1 : 0.4,
  };

  test('a dropped take and character are solved, played and downloaded', async (t) => {
    const viewer = await viewerFor(t, browser, `${server.url}?token=${token}`, desk);
    const { page } = viewer;
    await viewer.sees('#curtain', 'drop one here');
    const files = ['hero.fbx', 'walk.c3d'].map((name) => [name, bytesOf(name).toString('base64')]);
    const dataTransfer = await page.evaluateHandle((files) => {
      const transfer = new DataTransfer();
      for (const [name, text] of files)
        transfer.items.add(new File([Uint8Array.from(atob(text), (c) => c.charCodeAt(0))], name));
      return transfer;
    }, files);
    await page.dispatchEvent('#picture', 'drop', { dataTransfer });
    await viewer.sees('#upload-character-name', 'hero.fbx');
    await page.click('#upload-form summary');
    await page.fill('#upload-fps', '30');
    await page.selectOption('#upload-travel', 'root');
    await page.click('#upload-start');
    await viewer.sees('#uploads progress');
    await page.click('#upload-form summary');
    await viewer.sees('#uploads .badge', 'good');
    await viewer.sees('#title', 'walk.c3d');
    await viewer.draws('model');
    await viewer.moves('mixamorig:LeftHand');
    await keepPicture(page, 'upload');
    assert.deepEqual(await page.locator('#uploads .files a').allInnerTexts(), [
      'FBX',
      'GLB',
      'BVH',
      'C3D',
    ]);
    for (const [format, wanted] of [
      ['FBX', /mixamorig:Hips/],
      ['C3D', /LKNE/],
    ]) {
      const [download] = await Promise.all([
        page.waitForEvent('download'),
        page.click(`.files a:has-text("${format}")`),
      ]);
      assert.equal(download.suggestedFilename(), `walk.${format.toLowerCase()}`);
      assert.match(readFileSync(await download.path(), 'latin1'), wanted);
    }
    const [{ take }] = (await server.ask('v1/uploads')).uploads;
    assert.notEqual((await ask(`takes/${take}`, {}, watcher)).status, 200);
    await page.click('#uploads [title^=Remove]');
    await eventually(
      'it is gone',
      async () => (await server.ask('v1/uploads')).uploads.length === 0,
    );
    assert.deepEqual(readdirSync(takes), ['pair.c3d']);
  });

  test('a C3D in the folder is listed and played, and each actor can be followed', async (t) => {
    const viewer = await viewerFor(t, browser, `${server.url}?token=${watcher}`, desk);
    await viewer.sees('#takes a', 'Solved when it is first played');
    assert.equal(await viewer.page.isVisible('#uploads-tab'), false);
    await viewer.page.click('#takes a');
    await viewer.sees('#curtain', 'Solving the take');
    await viewer.until(() => document.querySelectorAll('#actor option').length === 3);
    await viewer.page.selectOption('#actor', { index: 2 });
    await viewer.sees('#labels [aria-pressed=true]', await viewer.page.inputValue('#actor'));
    await viewer.sees('#takes a', '0:06');
    await keepPicture(viewer.page, 'actors');
  });

  test('only an operator uploads, and no name or file reaches another file', async () => {
    assert.equal((await ask('uploads', { method: 'POST' }, watcher)).status, 403);
    const route = await newUpload();
    for (const name of ['../a.c3d', join(takes, 'pair.c3d'), 'edits.toml'])
      assert.equal((await put(`${route}/take`, name, 'x')).status, 400, name);
    assert.equal((await put(`${route}/take`, 'a.c3d', bytesOf('idle.c3d'))).status, 200);
    assert.equal((await put(`${route}/take`, 'a.c3d', 'other')).status, 409);
    const buffers = [{ uri: `${'../'.repeat(9)}${join(takes, 'pair.c3d')}`, byteLength: 12 }];
    await put(
      `${route}/character`,
      'a.gltf',
      JSON.stringify({ asset: { version: '2.0' }, buffers }),
    );
    const { state, error, files } = await outcomeOf(route);
    assert.deepEqual([state, files], ['failed', []]);
    assert.match(error, /^a\.gltf: .*(folder|outside)/);
  });

  test('a file that is no take says why, with no path of the server', async () => {
    const route = await newUpload();
    await put(`${route}/take`, 'notes.c3d', 'just some words');
    assert.match((await outcomeOf(route)).error, /^notes\.c3d: /);
  });

  test('too large a file is refused before it is sent, and so is the 21st upload', async () => {
    const route = await newUpload();
    for (const [part, megabytes] of [
      ['take', 500],
      ['character', 200],
    ]) {
      const headers = { Authorization: `Bearer ${token}`, 'Content-Length': megabytes * 1e6 + 1 };
      const sent = request(`${server.url}v1/${route}/${part}?name=a.fbx`, {
        method: 'PUT',
        headers,
      });
      sent.flushHeaders();
      const [answer] = await once(sent, 'response');
      assert.equal(answer.statusCode, 413);
      assert.match(await textOf(answer), new RegExp(`${megabytes} MB`));
      sent.destroy();
    }
    const { uploads } = await server.ask('v1/uploads');
    for (let count = uploads.length; count < 20; ++count) await newUpload();
    assert.equal((await ask('uploads', { method: 'POST' })).status, 409);
    await ask(route, { method: 'DELETE' });
    assert.equal((await ask('uploads', { method: 'POST' })).status, 200);
  });
});
