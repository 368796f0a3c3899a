// Each character is drawn where the server put it: its joints, and its skin, which shows their turns.
import assert from 'node:assert/strict';
import { existsSync, readdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, before, describe, test } from 'node:test';
import { launch, openViewer, viewerFor } from './support/browser.mjs';
import { assertNear, distance, inWorld, skinVertex } from './support/geometry.mjs';
import { readGlb, writeGlb } from './support/glb.mjs';
import { writeStride } from './support/motions.mjs';
import { dataFolder, newFolder, serve } from './support/sinew.mjs';

const FRAME = 15;
const TOLERANCE_M = 0.001;
const samples = join(dataFolder, 'characters');
// The server refuses the fox, which is no humanoid.
const sampleNames = existsSync(samples)
  ? readdirSync(samples).filter((name) => !/fox/.test(name))
  : [];

function drawnVertices() {
  const meshes = window.spy.visibleIn(window.spy.find('model')).filter((object) => object.isMesh);
  const vertices = meshes.flatMap((mesh) =>
    Array.from({ length: mesh.geometry.attributes.position.count }, (_, i) =>
      mesh.getVertexPosition(i, mesh.position.clone()).applyMatrix4(mesh.matrixWorld).toArray(),
    ),
  );
  // One string leaves the page much faster than many arrays do.
  return JSON.stringify(vertices);
}

describe('characters', () => {
  const closet = newFolder();
  const link = `?take=walk&frame=${FRAME}&paused=true`;
  let browser, server, viewer;

  /** The mannequin's file, changed by `alter`, as one more of the server's characters. */
  async function addVariant(name, alter) {
    const response = await fetch(`${server.url}v1/characters/mannequin`);
    const glb = readGlb(Buffer.from(await response.arrayBuffer()));
    alter(glb.json);
    writeFileSync(join(closet, name), writeGlb(glb));
  }

  before(async () => {
    for (const name of sampleNames) symlinkSync(join(samples, name), join(closet, name));
    const args = ['--play', writeStride(5), '--character', 'mannequin', '--takes', newFolder()];
    [browser, server] = await Promise.all([launch(), serve([...args, '--characters', closet])]);
    await server.record('walk', 2 * FRAME);
    await addVariant('turned.glb', ({ nodes, scenes }) => {
      const rotation = [0.5, 0.5, 0.5, 0.5];
      nodes.push({
        name: 'Rig: all.001',
        rotation,
        scale: [100, 100, 100],
        children: [scenes[0].nodes[0]],
      });
      scenes[0].nodes[0] = nodes.length - 1;
    });
    await addVariant('mid-motion.glb', ({ nodes }) => {
      for (const name of ['LeftUpLeg', 'RightLeg', 'LeftArm']) {
        nodes.find((node) => node.name === name).rotation = [0.36, 0.48, 0, 0.8];
      }
    });
    writeFileSync(join(closet, 'broken.glb'), 'glTF');
    viewer = await openViewer(browser, server.url + link);
    await viewer.draws('model');
    await viewer.page.click('#panel-toggle');
  });
  after(async () => {
    await viewer?.close().finally(() => Promise.all([browser.close(), server.stop()]));
  });

  async function truthFor(name) {
    // From frame 0, as a playback does: retargeting remembers where feet were planted.
    const [scene, { frames }] = await Promise.all([
      server.ask(`v1/takes/walk/scene?skins=true&character=${name}`),
      server.ask(`v1/takes/walk/frames?count=${FRAME + 1}&character=${name}`),
    ]);
    const pose = frames.findLast(({ index }) => index <= FRAME).actors[0].character_pose;
    return { character: scene.actors[0].character, pose };
  }

  async function assertJoints({ page }, { character: { skeleton }, pose }) {
    const names = skeleton.joints.map(({ name }) => name);
    const drawn = await page.evaluate((names) => names.map(window.spy.joint), names);
    names.forEach((name, i) => assertNear(drawn[i], inWorld(skeleton, pose, i), TOLERANCE_M, name));
  }

  async function assertDrawnRight(name) {
    const model = await viewer.page.evaluate('spy.find("model")?.id ?? 0');
    await viewer.page.selectOption('#character', name);
    await viewer.until((old) => window.spy.find('model')?.id > old, model);
    const { character, pose } = await truthFor(name);
    await assertJoints(viewer, { character, pose });

    const drawn = JSON.parse(await viewer.page.evaluate(drawnVertices));
    const count = character.skin.positions.length / 3;
    assert.ok(count > 0);
    for (let vertex = 0; vertex < count; vertex += Math.ceil(count / 60)) {
      const wanted = skinVertex(character, pose, vertex);
      const nearest = drawn.reduce((a, b) => (distance(a, wanted) < distance(b, wanted) ? a : b));
      assertNear(nearest, wanted, TOLERANCE_M, `vertex ${vertex}`);
    }
  }

  test('a built-in one', () => assertDrawnRight('sprinter'));
  test('one in other axes and centimetres', () => assertDrawnRight('turned.glb'));
  test('one that was saved in mid-motion', () => assertDrawnRight('mid-motion.glb'));
  for (const name of sampleNames) test(name, () => assertDrawnRight(name));
  if (sampleNames.length === 0)
    test('the sample characters', { skip: `there is no ${samples}` }, () => {});

  test('a file that cannot be worn is not offered', async () => {
    await assertDrawnRight('brute');
    const offered = await viewer.page.locator('#character option').allInnerTexts();
    assert.ok(offered.includes('turned.glb') && !offered.includes('broken.glb'), String(offered));
  });

  test('a character is fetched only once', async () => {
    await assertDrawnRight('sprinter');
    await assertDrawnRight('brute');
    assert.equal(viewer.requests.filter((url) => url.endsWith('characters/brute')).length, 1);
  });

  test('a stand-in has the same joints, and stays if the file cannot be read', async (t) => {
    const prepare = (page) =>
      page.route('**/v1/characters/*', (route) => route.fulfill({ body: 'glTF?' }));
    const broken = await viewerFor(t, browser, `${server.url}${link}&character=turned.glb`, {
      prepare,
    });
    await broken.sees('#notices', 'cannot be shown');
    await broken.draws('stand-in');
    await assertJoints(broken, await truthFor('turned.glb'));
  });
});
