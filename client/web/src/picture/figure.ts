// One actor's character: a stand-in at once, and its own model when that has come.
import { Group, Matrix4, type Object3D, Vector3 } from 'three';
import type { body, watch } from '../messages';
import { blendVectors } from '../motion/blend';
import { jointsAtRest, type PosedJoint, poseJoints } from '../motion/skeleton';
import { dispose, meshesIn } from './dispose';
import type { Models, Order } from './models';
import { RiggedModel } from './rigged_model';
import { makeStandIn } from './stand_in';

// The highest joint is usually the base of the skull.
const HEIGHT_OVER_JOINTS = 1.12;

export class Figure extends Group {
  tracked = false;
  /** From the soles to the crown, at rest. */
  heightM: number;
  private readonly joints: PosedJoint[];
  private readonly hips: PosedJoint | undefined;
  private readonly standIn: Object3D | undefined;
  private readonly order: Order | undefined;
  private model: RiggedModel | undefined;

  constructor(character: body.Character, file: string, models: Models) {
    super();
    this.visible = false;
    this.joints = jointsAtRest(character.skeleton);
    this.hips = this.joints[character.bones.Hips ?? 0];
    // A stick figure may rest lying down, or round the origin.
    const spanAlong = (axis: 'x' | 'y' | 'z') => {
      const places = this.joints.map(({ rest }) => rest[axis]);
      return Math.max(...places) - Math.min(...places);
    };
    this.heightM = HEIGHT_OVER_JOINTS * Math.max(spanAlong('y'), spanAlong('z'), 0.1);
    this.standIn = makeStandIn(character, this.joints, this.heightM);
    if (this.standIn) this.add(this.standIn);
    if (!file) return;
    this.order = models.order(file, character.name || 'the character', async (loaded) => {
      if (meshesIn(loaded.scene).length === 0) return;
      this.model = await RiggedModel.of(loaded, this.joints, this.hips);
      this.heightM = Math.max(this.heightM, this.model.heightM);
      this.add(this.model);
      if (this.standIn) dispose(this.standIn);
    });
  }

  get crownOverHipsM(): number {
    // A stick figure's hips may rest at the origin.
    return this.heightM - (this.hips?.rest.y || this.heightM / 2);
  }

  hipsPlace(): Vector3 {
    return this.hips
      ? new Vector3().setFromMatrixPosition(this.hips.worldFromJoint)
      : new Vector3();
  }

  /** The angle about +Y from +Z to where the hips face. */
  heading(): number {
    const ahead = new Vector3(0, 0, 1);
    if (this.hips) ahead.transformDirection(this.hips.worldFromJoint);
    return Math.atan2(ahead.x, ahead.z);
  }

  /** `actorsHipsM` is how high those rest, if it is to have its actor's size and place. */
  pose(
    from: watch.ActorFrame | undefined,
    to: watch.ActorFrame | undefined,
    mix: number,
    actorsHipsM?: number,
  ): void {
    const pose = from?.characterPose;
    this.visible = pose !== undefined;
    if (!from || !pose) return;
    this.tracked = from.tracked;
    poseJoints(this.joints, pose, to?.characterPose ?? pose, mix);
    if (actorsHipsM && from.pose && this.hips?.rest.y) {
      const { rootPosition } = to?.pose ?? from.pose;
      const place = blendVectors(from.pose.rootPosition, rootPosition, mix, new Vector3());
      const scale = actorsHipsM / this.hips.rest.y;
      const move = new Matrix4().makeScale(scale, scale, scale);
      move.setPosition(place.addScaledVector(this.hipsPlace(), -scale));
      for (const joint of this.joints) joint.worldFromJoint.premultiply(move);
    }
    this.model?.followJoints();
    this.model?.face.show(from.expressions, (to ?? from).expressions, mix);
  }

  retire(): void {
    if (this.order) this.order.cancelled = true;
    dispose(this);
  }
}
