// Finds how a character's file lies against the stream's skeleton at rest.
import { Matrix4, type Object3D, Vector3 } from 'three';
import type { PosedJoint } from '../motion/skeleton';

const LARGEST_MISFIT_M = 0.002;

export interface Link {
  joint: PosedJoint;
  node: Object3D;
}

function greatest(links: Link[], measure: (link: Link) => number): Link {
  return links.reduce((best, link) => (measure(link) > measure(best) ? link : best));
}

/** Axes at `a` whose x reaches `b`, with `c` in their xy plane. */
function axesOf(a: Vector3, b: Vector3, c: Vector3): Matrix4 {
  const x = b.clone().sub(a);
  const z = x.clone().cross(c.clone().sub(a)).setLength(x.length());
  const y = z.clone().cross(x).setLength(x.length());
  return new Matrix4().makeBasis(x, y, z).setPosition(a);
}

/** A turn, a shift and a scale, fixed by three joints far apart. Throws if the others disagree. */
export function restFromFile(links: Link[]): Matrix4 {
  const inFile = ({ node }: Link) => new Vector3().setFromMatrixPosition(node.matrixWorld);
  const a = greatest(links, ({ joint }) => joint.rest.y);
  const from = (link: Link) => link.joint.rest.clone().sub(a.joint.rest);
  const b = greatest(links, (link) => from(link).length());
  const c = greatest(links, (link) => from(link).cross(from(b)).length());
  const fit = axesOf(a.joint.rest, b.joint.rest, c.joint.rest);
  fit.multiply(axesOf(inFile(a), inFile(b), inFile(c)).invert());
  const agrees = (link: Link) =>
    inFile(link).applyMatrix4(fit).distanceTo(link.joint.rest) < LARGEST_MISFIT_M;
  if (!links.every(agrees)) throw new Error('its bones do not lie as the stream’s do.');
  return fit;
}
