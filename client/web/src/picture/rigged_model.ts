// A character's file, moved by the stream's joints. Its nodes have axes and a unit of their own,
// and it may face any way, so each node is fixed to its joint as the two lie at rest.
import {
  Bone,
  Group,
  Matrix4,
  type Mesh,
  type Object3D,
  SkinnedMesh,
  Sphere,
  Vector3,
} from 'three';
import type { GLTF } from 'three/addons/loaders/GLTFLoader.js';
import type { PosedJoint } from '../motion/skeleton';
import { meshesIn } from './dispose';
import { Face } from './face';
import { type Link, restFromFile } from './rest_fit';

const VERTICES_TO_MEASURE = 500;

async function linksOf(model: GLTF, joints: PosedJoint[]): Promise<Link[]> {
  // The loader changes the names that it gives its objects.
  const names = (model.parser.json as { nodes: { name?: string }[] }).nodes.map(({ name }) => name);
  const linkOf = async (joint: PosedJoint) => {
    const index = names.indexOf(joint.name);
    if (index < 0) throw new Error(`it has no bone ${joint.name}.`);
    return { joint, node: (await model.parser.getDependency('node', index)) as Object3D };
  };
  return Promise.all(joints.map(linkOf));
}

/** A ground or a backdrop that was saved with the character hangs on no bone. */
function hideScenery(root: Object3D, links: Link[], hips: PosedJoint | undefined): void {
  const aboveHips = new Set<PosedJoint>();
  for (let joint = hips?.parent; joint; joint = joint.parent) aboveHips.add(joint);
  const carriers = new Set(
    links
      .filter(({ joint, node }) => node instanceof Bone || !aboveHips.has(joint))
      .map(({ node }) => node),
  );
  for (const mesh of meshesIn(root)) {
    let carried = mesh instanceof SkinnedMesh || carriers.has(mesh);
    mesh.traverseAncestors((above) => (carried ||= carriers.has(above)));
    // Unlike `visible`, this leaves its children alone.
    if (!carried) mesh.layers.disableAll();
  }
}

function topOf(mesh: Mesh, fit: Matrix4): number {
  const { count } = mesh.geometry.getAttribute('position');
  const restFromMesh = fit.clone().multiply(mesh.matrixWorld);
  const vertex = new Vector3();
  let top = 0;
  for (let i = 0; i < count; i += Math.ceil(count / VERTICES_TO_MEASURE)) {
    top = Math.max(top, mesh.getVertexPosition(i, vertex).applyMatrix4(restFromMesh).y);
  }
  return top;
}

export class RiggedModel extends Group {
  /** Of its meshes at rest, with hair and hats. */
  readonly heightM: number = 0;
  private readonly mounts: (Link & { jointFromNode: Matrix4 })[];

  /** Throws if the file is not of that skeleton. */
  static async of(model: GLTF, joints: PosedJoint[], hips: PosedJoint | undefined) {
    return new RiggedModel(model.scene, await linksOf(model, joints), hips, await Face.of(model));
  }

  private constructor(
    file: Object3D,
    links: Link[],
    hips: PosedJoint | undefined,
    readonly face: Face,
  ) {
    super();
    this.name = 'model';
    // A skeleton need not be in the scene that the file shows.
    this.add(file, ...links.map(({ node }) => node).filter((node) => !node.parent));
    this.updateMatrixWorld(true);
    const fit = restFromFile(links);
    this.mounts = links.map(({ joint, node }) => {
      const jointFromRest = new Matrix4().makeTranslation(joint.rest.clone().negate());
      node.matrixWorldAutoUpdate = false;
      return { joint, node, jointFromNode: jointFromRest.multiply(fit).multiply(node.matrixWorld) };
    });
    hideScenery(this, links, hips);
    for (const mesh of meshesIn(this).filter(({ layers }) => layers.isEnabled(0))) {
      // The bounds of a skin go wherever its bones do, and finding them is slow.
      mesh.frustumCulled = false;
      if (mesh instanceof SkinnedMesh) mesh.boundingSphere = new Sphere(new Vector3(), 1);
      this.heightM = Math.max(this.heightM, topOf(mesh, fit));
    }
  }

  followJoints(): void {
    for (const { joint, node, jointFromNode } of this.mounts) {
      node.matrixWorld.multiplyMatrices(joint.worldFromJoint, jointFromNode);
    }
  }
}
