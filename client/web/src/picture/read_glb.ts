import { Light, type Texture } from 'three';
import { DRACOLoader } from 'three/addons/loaders/DRACOLoader.js';
import { type GLTF, GLTFLoader } from 'three/addons/loaders/GLTFLoader.js';
import { fitForStudio } from './materials';

// Its decoder is fetched only for a file that needs it. The server unpacks meshopt itself.
const draco = new DRACOLoader()
  .setDecoderPath(new URL('web/', location.href).href)
  .setWorkerLimit(1);
const texturesOfFiles = new WeakMap<ArrayBuffer, Map<number, Promise<Texture>>>();

/** Each call gives nodes of its own. A crowd shares its textures, which are most of a file. */
export async function readGlb(bytes: ArrayBuffer): Promise<GLTF> {
  const textures = texturesOfFiles.get(bytes) ?? new Map<number, Promise<Texture>>();
  texturesOfFiles.set(bytes, textures);
  const loader = new GLTFLoader().setDRACOLoader(draco).register((parser) => ({
    name: 'sinew',
    beforeRoot() {
      // The stream moves it, and its own clips can take longer to read than all the rest.
      delete (parser.json as { animations?: unknown }).animations;
      return null;
    },
    loadTexture(index) {
      const texture = textures.get(index) ?? parser.loadTexture(index);
      textures.set(index, texture);
      return texture;
    },
  }));
  const model = await loader.parseAsync(bytes, '');
  model.scene.traverse((object) => (object.visible &&= !(object instanceof Light)));
  fitForStudio(model.scene);
  return model;
}
