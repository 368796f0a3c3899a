// The stream's values in three.js's terms, and values between two frames.
import { Color, Quaternion, SRGBColorSpace, Vector3 } from 'three';
import type { body, scenery } from '../messages';

const ORIGIN = { x: 0, y: 0, z: 0 };
const NO_TURN = { x: 0, y: 0, z: 0, w: 1 };
const laterTurn = new Quaternion();

export function vectorOf(value: body.Vector3 | undefined): Vector3 {
  return new Vector3().copy(value ?? ORIGIN);
}

export function colourOf(value: body.Colour | undefined, out = new Color()): Color {
  return value ? out.setRGB(value.r, value.g, value.b, SRGBColorSpace) : out.set(0xffffff);
}

export function blendVectors(
  from: body.Vector3 | undefined,
  to: body.Vector3 | undefined,
  mix: number,
  out: Vector3,
): Vector3 {
  return out.lerpVectors(from ?? ORIGIN, to ?? ORIGIN, mix);
}

export function blendTurns(
  from: body.Quaternion | undefined,
  to: body.Quaternion | undefined,
  mix: number,
  out: Quaternion,
): Quaternion {
  return out.copy(from ?? NO_TURN).slerp(laterTurn.copy(to ?? NO_TURN), mix);
}

/** x, y and z of each point, in metres. */
export function unpackPoints(points: scenery.PackedPoints | undefined): Float32Array {
  const millimetres = Int32Array.from(points?.stepsMm ?? []);
  for (let i = 3; i < millimetres.length; ++i) {
    millimetres[i] = (millimetres[i] ?? 0) + (millimetres[i - 3] ?? 0);
  }
  return Float32Array.from(millimetres, (value) => value / 1000);
}
