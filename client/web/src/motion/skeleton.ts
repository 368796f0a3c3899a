// Forward kinematics of the stream's skeletons, whose joints all have the world's axes at rest.
import { Matrix4, Quaternion, Vector3 } from 'three';
import type { body } from '../messages';
import { blendVectors, vectorOf } from './blend';

export interface PosedJoint {
  readonly name: string;
  readonly parent: PosedJoint | undefined;
  readonly offset: Vector3;
  readonly tip: Vector3 | undefined;
  /** Where it is in the world at rest. */
  readonly rest: Vector3;
  readonly worldFromJoint: Matrix4;
}

const RADIANS_PER_UNIT = Math.PI / 18000;
const UNIT_SCALE = new Vector3(1, 1, 1);
const axis = new Vector3();
const place = new Vector3();
const shift = new Vector3();
const turn = new Quaternion();
const laterTurn = new Quaternion();

function turnOf(pose: body.Pose, joint: number, out: Quaternion): Quaternion {
  const { rotations } = pose;
  axis.set(rotations[3 * joint] ?? 0, rotations[3 * joint + 1] ?? 0, rotations[3 * joint + 2] ?? 0);
  const angle = axis.length() * RADIANS_PER_UNIT;
  return out.setFromAxisAngle(axis.normalize(), angle);
}

function shiftOf(pose: body.Pose, joint: number): body.Vector3 | undefined {
  return pose.shifts.find((each) => each.joint === joint)?.by;
}

export function jointsAtRest(skeleton: body.Skeleton | undefined): PosedJoint[] {
  const joints: PosedJoint[] = [];
  for (const joint of skeleton?.joints ?? []) {
    const parent = joints[joint.parent];
    const offset = vectorOf(joint.offset);
    const rest = vectorOf(parent?.rest).add(offset);
    const worldFromJoint = new Matrix4().setPosition(rest);
    const tip = joint.tip && vectorOf(joint.tip);
    joints.push({ name: joint.name, parent, offset, tip, rest, worldFromJoint });
  }
  return joints;
}

export function poseJoints(joints: PosedJoint[], from: body.Pose, to: body.Pose, mix: number) {
  joints.forEach(({ parent, offset, worldFromJoint }, index) => {
    turnOf(from, index, turn).slerp(turnOf(to, index, laterTurn), mix);
    if (parent) {
      place.addVectors(offset, blendVectors(shiftOf(from, index), shiftOf(to, index), mix, shift));
    } else {
      blendVectors(from.rootPosition, to.rootPosition, mix, place);
    }
    worldFromJoint.compose(place, turn, UNIT_SCALE);
    if (parent) worldFromJoint.premultiply(parent.worldFromJoint);
  });
}
