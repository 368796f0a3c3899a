// Everything beside the characters' bodies, from a scripted server behind a path prefix.
import assert from 'node:assert/strict';
import { after, before, describe, test } from 'node:test';
import { launch, openViewer } from './support/browser.mjs';
import { assertNear } from './support/geometry.mjs';
import { dracoTriangle, maskedCharacter } from './support/glb.mjs';
import { scriptedServer } from './support/scripted_server.mjs';
import { eventually, newFolder, serve } from './support/sinew.mjs';

const MARKUP = '<img src=x onerror="window.ran=1">';
const at = (x, y, z) => ({ x, y, z });
const [RED, GREEN, BLUE] = [{ r: 1 }, { g: 1 }, { b: 1 }];
const joints = [at(0, 1, 0), at(0, 0.3, 0), at(0.1, 0.2, 0)].map((offset, i) => ({
  name: `joint ${i}`,
  parent: i - 1,
  offset,
}));
const actorIn = (id, name, characterFile) => ({
  id,
  name,
  characterFile,
  character: { name, skeleton: { joints } },
});
const standing = (id, x, more) => ({
  id,
  tracked: true,
  characterPose: { rootPosition: at(x, 1, 0) },
  ...more,
});
const object = (index, position, colour, more) => ({
  index,
  position,
  colour,
  rotation: { w: 1 },
  scale: at(1, 1, 1),
  ...more,
});
const shot = (camera, x) => ({
  camera,
  position: at(x, 1, 6),
  rotation: { w: 1 },
  fieldOfView: 0.8,
});

describe('scenes', () => {
  let browser, server, viewer;
  let timeS = 0;
  before(async () => {
    const real = await serve(['--takes', newFolder()]);
    const policy = (await fetch(real.url)).headers.get('Content-Security-Policy');
    await real.stop();
    const happy = { morphTargetBinds: [{ node: 3, index: 0, weight: 0.5 }] };
    const joy = { name: 'Glad', presetName: 'joy', binds: [{ mesh: 0, index: 0, weight: 50 }] };
    const files = {
      'v1/models/sail': await dracoTriangle(),
      'v1/characters/vrm1': maskedCharacter(joints, {
        VRMC_vrm: { expressions: { preset: { happy } } },
      }),
      'v1/characters/vrm0': maskedCharacter(joints, {
        VRM: { blendShapeMaster: { blendShapeGroups: [joy] } },
      }),
    };
    [browser, server] = await Promise.all([launch(), scriptedServer(files, policy)]);
    viewer = await openViewer(browser, server.url);
  });
  after(() => viewer?.close().finally(() => Promise.all([browser.close(), server.close()])));

  const frameOf = (frame) => ({ frame: { timeS: ++timeS, cut: true, ...frame } });
  const begin = (scene, frame) => server.begin({ scene: { rate: 30, ...scene } }, frameOf(frame));
  const colourAt = (point) => viewer.page.evaluate((point) => window.spy.colourAt(point), point);
  const hueIs = (channel, point) =>
    eventually(`channel ${channel} leads at ${point}`, async () => {
      const colour = await viewer.page.evaluate(
        (point) => window.spy.scene && window.spy.colourAt(point),
        point,
      );
      return colour?.every((value, i) => i === channel || value + 50 < colour[channel]);
    });

  test('objects have their places and colours, and can vanish', async () => {
    const kinds = ['box', 'sphere', 'cylinder', 'cone', 'a kind of tomorrow'];
    const objects = kinds.map((_, i) =>
      object(i, at(1.5 * i - 2.25, 1, 0), [RED, GREEN, BLUE][i % 3]),
    );
    const scenery = { objects: kinds.map((kind) => ({ name: kind, kind })) };
    begin({ scenery }, { scenery: { objects, shot: shot('wide', 0) } });
    for (const i of [0, 1, 2, 3]) await hueIs(i % 3, [1.5 * i - 2.25, 1, 0]);
    server.send(frameOf({ scenery: { objects: objects.slice(1), shot: shot('wide', 0) } }));
    await viewer.until(() => !window.spy.find('box'));
  });

  test('a light colours the floor', async () => {
    const objects = [object(0, at(0, 0.6, 0), RED, { intensity: 20 })];
    const scenery = { objects: [{ name: 'lamp', kind: 'light' }] };
    begin({ scenery }, { scenery: { objects, shot: shot('wide', 0) } });
    await hueIs(0, [0, 0, 0]);
  });

  test('a model is tinted, and the Draco decoder is fetched only for it', async () => {
    const fetchedDraco = () => viewer.requests.some((url) => url.includes('draco'));
    assert.equal(fetchedDraco(), false);
    const scenery = { objects: [{ name: 'sail', kind: 'model', modelFile: '/v1/models/sail' }] };
    begin(
      { scenery },
      { scenery: { objects: [object(0, at(1, 2, 0), GREEN)], shot: shot('wide', 0) } },
    );
    await hueIs(1, [1, 2, 0]);
    assert.equal(fetchedDraco(), true);
  });

  test('cloth and particles are drawn at their points', async () => {
    const cloth = { stepsMm: [-2000, 2000, 0, 1000, 0, 0, -1000, -1000, 0, 1000, 0, 0] };
    // More than an emitter first has room for, with the last apart from the others.
    const stepsMm = [0, 2000, 0, ...Array(3 * 298).fill(0), 1500, -500, 0];
    const sparks = {
      points: { stepsMm },
      life: new Uint8Array(300).fill(255),
      size: 0.4,
      colour: RED,
    };
    const scenery = { cloths: [{ name: 'flag', columns: 2, rows: 2, colour: BLUE }] };
    begin(
      { scenery },
      { scenery: { cloths: [cloth], particles: [sparks], shot: shot('wide', 0) } },
    );
    await hueIs(2, [-1.5, 1.5, 0]);
    await hueIs(0, [1.5, 1.5, 0]);
    assert.ok((await colourAt([1.5 + 0.18, 1.5 + 0.18, 0]))[0] < 60, 'a particle is round');
  });

  test('the scene’s camera glides within a shot and cuts between shots, until it is left', async () => {
    await viewer.page.evaluate(() => {
      window.eyes = [];
      window.spy.onPicture = () => window.eyes.push(window.spy.eye()[0]);
    });
    // Each pair of frames has a cut to another camera before it, and no cut of the stream.
    let index = 0;
    const timer = setInterval(() => {
      const [camera, x] = [
        ['wide', 0],
        ['wide', 1],
        ['close', 10],
        ['close', 11],
      ][index++ % 4];
      server.send({ frame: { timeS: (timeS += 0.2), scenery: { shot: shot(camera, x) } } });
    }, 200);
    await viewer
      .until(
        () =>
          [0, 10].every((x) => window.eyes.some((eye) => eye > x + 0.1 && eye < x + 0.9)) &&
          window.eyes.length > 40,
      )
      .finally(() => clearInterval(timer));
    assert.deepEqual(await viewer.page.evaluate('eyes.filter((x) => x > 1.001 && x < 9.999)'), []);

    begin({}, { scenery: { shot: shot('last', 3) } });
    await viewer.until(() => window.spy.eye()[0] === 3);
    assert.ok(
      Math.abs((await viewer.page.evaluate('spy.camera.fov')) - (0.8 * 180) / Math.PI) < 0.01,
    );
    await viewer.page.mouse.move(200, 250);
    await viewer.page.mouse.wheel(0, 200);
    await viewer.until(() => window.spy.eye()[2] > 6.05);
    await viewer.page.click('#shot[aria-pressed=false]');
    await viewer.until(() => window.spy.eye()[2] === 6);
  });

  test('a prop is drawn at its place, and markers when they are asked for', async () => {
    const props = [
      { id: 7, name: 'sword', markerOffsets: [at(0, 0, 0), at(0.5, 0, 0), at(0, 0.1, 0)] },
    ];
    const rotation = { z: Math.SQRT1_2, w: Math.SQRT1_2 };
    const markers = [{ position: at(1, 2, 3) }];
    begin(
      { props },
      {
        props: [{ id: 7, tracked: true, position: at(1, 1, 0), rotation, markers }],
        points: [at(0, 1, 0)],
      },
    );
    await viewer.draws('sword');
    const tip = await viewer.page.evaluate(() => {
      const sword = window.spy.find('sword');
      return sword.localToWorld(sword.position.clone().set(0.5, 0, 0)).toArray();
    });
    assertNear(tip, [1, 1.5, 0], 1e-5);
    assert.equal(await viewer.page.evaluate('spy.find("markers")'), undefined);
    await viewer.page.click('#markers');
    await viewer.until(() => window.spy.find('markers')?.count === 2);
  });

  for (const version of ['vrm0', 'vrm1']) {
    test(`expressions move the morph targets of a ${version} character, by its names or theirs`, async () => {
      const weighs = (wanted) =>
        viewer.until(
          (wanted) => String(window.spy.find('Mask')?.morphTargetInfluences) === wanted,
          wanted,
        );
      const actors = [actorIn(1, version, `/v1/characters/${version}`)];
      begin(
        { actors },
        { actors: [standing(1, 0, { expressions: { Joy: 0.5, frown: 0.75, other: 1 } })] },
      );
      await weighs('0.25,0.75');
      server.send(frameOf({ actors: [standing(1, 0)] }));
      await weighs('0,0');
    });
  }

  test('two actors in one character are both textured, from one texture', async () => {
    const actors = [1, 2].map((id) => actorIn(id, 'twin', '/v1/characters/vrm1'));
    const scenery = { shot: shot('wide', 0) };
    begin({ actors }, { actors: [standing(1, -2), standing(2, 2)], scenery });
    for (const x of [-2, 2]) await hueIs(1, [x + 0.1, 1.5, 0]);
    const textures = await viewer.page.evaluate(() =>
      window.spy.drawn.filter(({ name }) => name === 'Mask').map(({ material }) => material.map.id),
    );
    assert.deepEqual(textures, [textures[0], textures[0]]);
  });

  test('a click on one of several actors follows that one', async () => {
    const actors = [actorIn(1, 'Ann'), actorIn(2, 'Bo')];
    begin({ actors }, { actors: [standing(1, -0.6), standing(2, 0.6, { tracked: false })] });
    await viewer.sees('#labels', 'Bo · not tracked');
    await viewer.page.click('#reset');
    await viewer.page.click('#labels button:has-text("Ann")');
    await viewer.until(() => Math.abs(window.spy.project([-0.6, 1, 0])[0]) < 0.01);
  });

  test('names stay text, and a file’s path cannot lead to another origin', async () => {
    const elsewhere = `//localhost:${new URL(server.url).port}/x`;
    const actors = [actorIn(1, MARKUP, elsewhere), actorIn(2, MARKUP, `http:${elsewhere}`)];
    begin({ name: MARKUP, actors }, { actors: [standing(1, -0.6), standing(2, 0)] });
    server.send({ status: { recording: MARKUP, notices: [{ text: `camera ${MARKUP}` }] } });
    for (const place of ['#title', '#subtitle', '#recording', '#labels'])
      await viewer.sees(place, MARKUP);
    await viewer.sees('#notices', `camera ${MARKUP}`);
    await viewer.sees('#notices', `${MARKUP} cannot be shown: There is no such file.`);
    assert.equal(await viewer.page.locator('img:not(.logo)').count(), 0);
    assert.deepEqual(
      viewer.requests.filter(
        (url) => !url.replace('blob:', '').startsWith(new URL(server.url).origin),
      ),
      [],
    );
  });

  test('it skips an update that it does not know, and connects again after a broken one', async () => {
    const connections = () => viewer.requests.filter((url) => url.includes('v1/watch')).length;
    server.sendBytes(Uint8Array.of(0xfa, 0x07, 1, 0));
    begin({ name: 'still here' }, {});
    await viewer.sees('#title', 'still here');
    assert.equal(connections(), 1);
    server.sendBytes(Uint8Array.of(0x12, 0x7f, 1));
    await eventually('it connects again', () => connections() === 2);
    await viewer.sees('#connection', /Connected|Unsteady/);
  });
});
