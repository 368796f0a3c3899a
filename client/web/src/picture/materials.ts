// Makes a file's materials take the studio's light and cast its shadows.
import {
  DataTexture,
  EquirectangularReflectionMapping,
  LinearFilter,
  MeshBasicMaterial,
  MeshLambertMaterial,
  MeshStandardMaterial,
  type Object3D,
} from 'three';
import { meshesIn } from './dispose';
import { ON_CPU } from './graphics';

const SKY_ROWS = 32;
const OWN_GLOW_OF_TOONS = 0.2;

// Metal shows only what it reflects, and would be black without something round it.
function greySky(): DataTexture {
  const width = 2 * SKY_ROWS;
  const pixels = new Uint8Array(4 * width * SKY_ROWS).map((_, i) => {
    const height = Math.floor(i / (4 * width)) / SKY_ROWS;
    return 20 + 170 * height ** 2;
  });
  const sky = new DataTexture(pixels, width, SKY_ROWS);
  sky.mapping = EquirectangularReflectionMapping;
  sky.magFilter = sky.minFilter = LinearFilter;
  sky.needsUpdate = true;
  return sky;
}
const sky = greySky();

function matte(like: MeshBasicMaterial | MeshStandardMaterial, flatShading: boolean) {
  const { name, map, color, opacity, transparent, alphaTest, depthWrite, side, vertexColors } =
    like;
  const material = new MeshLambertMaterial({
    ...{ name, map, color, opacity, transparent, alphaTest, depthWrite, side, vertexColors },
    flatShading,
  });
  if (like instanceof MeshStandardMaterial) {
    material.emissive = like.emissive;
    material.emissiveMap = like.emissiveMap;
  } else {
    material.color.multiplyScalar(1 - OWN_GLOW_OF_TOONS);
    material.emissive = color.clone().multiplyScalar(OWN_GLOW_OF_TOONS);
    material.emissiveMap = map;
  }
  return material;
}

export function fitForStudio(root: Object3D): void {
  for (const mesh of meshesIn(root)) {
    const { material, geometry } = mesh;
    mesh.castShadow = true;
    mesh.receiveShadow = !ON_CPU;
    // A VRM's toon shading falls back to no shading at all, which hides the shape of a pose.
    if (
      material instanceof MeshBasicMaterial ||
      (ON_CPU && material instanceof MeshStandardMaterial)
    ) {
      mesh.material = matte(material, !geometry.hasAttribute('normal'));
    } else if (material instanceof MeshStandardMaterial && material.metalness > 0.5) {
      material.envMap = sky;
    }
  }
}
