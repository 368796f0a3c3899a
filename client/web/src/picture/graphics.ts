// Where WebGL runs on the CPU, as on a remote desktop, plainer shading keeps the picture moving.
import {
  MeshLambertMaterial,
  type MeshLambertMaterialParameters,
  MeshStandardMaterial,
} from 'three';

function drawsOnCpu(): boolean {
  // A context's edge smoothing is fixed when it is made, so another is asked first.
  const gl = document
    .createElement('canvas')
    .getContext('webgl2', { antialias: false, depth: false });
  const info = gl?.getExtension('WEBGL_debug_renderer_info');
  const renderer = info ? String(gl?.getParameter(info.UNMASKED_RENDERER_WEBGL)) : '';
  gl?.getExtension('WEBGL_lose_context')?.loseContext();
  return /SwiftShader|llvmpipe|Basic Render/i.test(renderer);
}

export const ON_CPU = drawsOnCpu();

export type Surface = MeshLambertMaterial | MeshStandardMaterial;

/** A material that takes light. */
export function surface(
  roughness: number,
  look: Pick<MeshLambertMaterialParameters, 'color' | 'side' | 'vertexColors'> = {},
): Surface {
  return ON_CPU ? new MeshLambertMaterial(look) : new MeshStandardMaterial({ ...look, roughness });
}
