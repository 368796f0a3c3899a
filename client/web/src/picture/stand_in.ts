// A figure made of what the stream itself says, so that it moves before any file has come.
import {
  Bone,
  BufferAttribute,
  type BufferGeometry,
  LatheGeometry,
  Matrix4,
  Quaternion,
  Skeleton,
  SkinnedMesh,
  Sphere,
  Vector2,
  Vector3,
} from 'three';
import { mergeGeometries } from 'three/addons/utils/BufferGeometryUtils.js';
import type { body } from '../messages';
import { colourOf, vectorOf } from '../motion/blend';
import type { PosedJoint } from '../motion/skeleton';
import { ON_CPU, surface } from './graphics';

const UP = new Vector3(0, 1, 0);
const CLAY = { r: 0.62, g: 0.66, b: 0.73 };
const STEPS_OF_A_CAP = ON_CPU ? 3 : 6;
const SIDES = ON_CPU ? 10 : 20;

// Radii as shares of the figure's height, by the HumanIK name of the joint at that end.
const GIRTHS: [RegExp, number][] = [
  [/Hand./, 0.005],
  [/Hips|Spine/, 0.055],
  [/UpLeg/, 0.042],
  [/Leg/, 0.03],
  [/Shoulder|tArm/, 0.028],
  [/./, 0.021],
];

/** Limbs between the humanoid's bones. Control bones, hair and a root on the floor get none. */
function partsAlong(character: body.Character, joints: PosedJoint[], heightM: number): body.Part[] {
  const roles = new Map(Object.entries(character.bones).map(([role, at]) => [joints[at], role]));
  const isDrawn = (joint: PosedJoint) => roles.size === 0 || roles.has(joint);
  const girthAt = (joint: PosedJoint) =>
    heightM * (GIRTHS.find(([role]) => role.test(roles.get(joint) ?? ''))?.[1] ?? 0.012);
  const parts: body.Part[] = [];
  const add = (on: PosedJoint, start: Vector3, end: Vector3, radius: number, endRadius: number) => {
    const joint = joints.indexOf(on);
    parts.push({
      joint,
      start,
      end,
      startRadius: radius,
      endRadius,
      scale: undefined,
      colour: CLAY,
    });
  };
  for (const joint of joints.filter(isDrawn)) {
    let above = joint.parent;
    while (above && !isDrawn(above)) above = above.parent;
    if (above) {
      const end = joint.rest.clone().sub(above.rest);
      add(above, new Vector3(), end, Math.min(girthAt(above), 2 * girthAt(joint)), girthAt(joint));
    }
    if (roles.get(joint) === 'Head') {
      const upBy = (share: number) => new Vector3(0, share * heightM, 0.01 * heightM);
      add(joint, upBy(0.025), upBy(0.06), 0.042 * heightM, 0.054 * heightM);
    } else if (joint.tip) {
      add(joint, new Vector3(), joint.tip, girthAt(joint), 0.7 * girthAt(joint));
    }
  }
  return parts;
}

/** The hull of two spheres, which the part's scale then squashes into ellipsoids. */
function hullOf(part: body.Part): BufferGeometry {
  const scale = vectorOf(part.scale ?? { x: 1, y: 1, z: 1 }).max({ x: 1e-3, y: 1e-3, z: 1e-3 });
  const start = vectorOf(part.start).divide(scale);
  const axis = vectorOf(part.end).divide(scale).sub(start);
  const length = axis.length();
  const taper = (part.startRadius - part.endRadius) / Math.max(length, 1e-6);
  const touch = Math.asin(Math.max(Math.min(taper, 0.99), -0.99));
  const cap = (radius: number, height: number, from: number, to: number) =>
    Array.from({ length: STEPS_OF_A_CAP + 1 }, (_, step) => {
      const latitude = from + ((to - from) * step) / STEPS_OF_A_CAP;
      return new Vector2(radius * Math.cos(latitude), height + radius * Math.sin(latitude));
    });
  const outline = [
    ...cap(part.startRadius, 0, -Math.PI / 2, touch),
    ...cap(part.endRadius, length, touch, Math.PI / 2),
  ];
  return new LatheGeometry(outline, SIDES)
    .applyQuaternion(new Quaternion().setFromUnitVectors(UP, length > 0 ? axis.normalize() : UP))
    .translate(start.x, start.y, start.z)
    .scale(scale.x, scale.y, scale.z);
}

function fixedToItsJoint(part: body.Part): BufferGeometry {
  const geometry = hullOf(part);
  const { count } = geometry.getAttribute('position');
  const everywhere = (value: number[]) => {
    const values = new Float32Array(count * value.length);
    return new BufferAttribute(
      values.map((_, i) => value[i % value.length] ?? 0),
      value.length,
    );
  };
  return geometry
    .setAttribute('color', everywhere(colourOf(part.colour).toArray()))
    .setAttribute('skinIndex', everywhere([part.joint, 0, 0, 0]))
    .setAttribute('skinWeight', everywhere([1, 0, 0, 0]));
}

/** It follows the joints' matrices by itself. There is none for a character without limbs. */
export function makeStandIn(character: body.Character, joints: PosedJoint[], heightM: number) {
  const given = character.parts.filter((part) => part.joint < joints.length);
  const parts = given.length > 0 ? given : partsAlong(character, joints, heightM);
  if (parts.length === 0) return undefined;
  const bones = joints.map((joint) => {
    const bone = new Bone();
    bone.name = joint.name;
    bone.matrixWorld = joint.worldFromJoint;
    return bone;
  });
  const mesh = new SkinnedMesh(
    mergeGeometries(parts.map(fixedToItsJoint)),
    surface(0.5, { vertexColors: true }),
  );
  mesh.name = 'stand-in';
  mesh.bind(
    new Skeleton(
      bones,
      bones.map(() => new Matrix4()),
    ),
    new Matrix4(),
  );
  mesh.castShadow = true;
  mesh.receiveShadow = !ON_CPU;
  mesh.frustumCulled = false;
  mesh.boundingSphere = new Sphere(new Vector3(), 1);
  return mesh;
}
