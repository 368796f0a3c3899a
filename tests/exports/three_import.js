// Usage: node three_import.js JOBS.json RESULTS.json
// Loads FBX and GLB files with three.js and plays each one's last clip. See importers.cpp for both
// files' contents.
import { readFileSync, writeFileSync } from 'node:fs';
import { argv } from 'node:process';
import * as THREE from 'three';
import { FBXLoader } from 'three/addons/loaders/FBXLoader.js';
import { GLTFLoader } from 'three/addons/loaders/GLTFLoader.js';

// Without a browser there is nothing to decode images with.
globalThis.window = globalThis.self = globalThis;
THREE.TextureLoader.prototype.load = (url, onLoad) => {
  const texture = new THREE.Texture();
  onLoad?.(texture);
  return texture;
};

async function load(path) {
  const bytes = new Uint8Array(readFileSync(path)).buffer;
  if (path.endsWith('.fbx')) {
    const scene = new FBXLoader().parse(bytes, '');
    const metres = (scene.userData.unitScaleFactor ?? 1) / 100;
    return { scene, clips: scene.animations, metres };
  }
  const { scene, animations } = await new GLTFLoader().parseAsync(bytes, '');
  return { scene, clips: animations, metres: 1 };
}

async function play({ path, clip, times, joints }) {
  const { scene, clips, metres } = await load(path);
  const objects = new Map();
  let meshes = 0;
  scene.traverse((object) => {
    const name = object.userData.originalName ?? object.userData.name ?? object.name;
    if (!objects.has(name)) objects.set(name, object);
    if (object.isMesh) meshes += 1;
  });
  const mixer = new THREE.AnimationMixer(scene);
  const played = clips.find(({ name }) => name === clip) ?? clips.at(-1);
  const action = mixer.clipAction(played).setLoop(THREE.LoopOnce);
  action.clampWhenFinished = true;
  const poses = times.map((time) => {
    action.reset().play();
    mixer.setTime(time);
    scene.updateMatrixWorld(true);
    const inMetres = (point) => point.multiplyScalar(metres).toArray();
    const place = (name) => inMetres(objects.get(name).getWorldPosition(new THREE.Vector3()));
    const found = joints.filter((name) => objects.has(name));
    const box = new THREE.Box3().setFromObject(scene, true);
    return {
      joints: Object.fromEntries(found.map((name) => [name, place(name)])),
      bounds: box.isEmpty() ? [] : [inMetres(box.min), inMetres(box.max)],
    };
  });
  return { poses, meshes };
}

const results = [];
for (const job of JSON.parse(readFileSync(argv[2]))) {
  results.push(await play(job).catch((error) => ({ error: error.stack })));
}
writeFileSync(argv[3], JSON.stringify(results));
