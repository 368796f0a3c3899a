// Tracked props, each drawn as its markers joined by rods.
import {
  type BufferGeometry,
  CylinderGeometry,
  Group,
  Mesh,
  Quaternion,
  SphereGeometry,
  Vector3,
} from 'three';
import { mergeGeometries } from 'three/addons/utils/BufferGeometryUtils.js';
import type { Moment } from '../feed';
import type { watch } from '../messages';
import { blendTurns, blendVectors, vectorOf } from '../motion/blend';
import { dispose } from './dispose';
import { type Surface, surface } from './graphics';

const TRACKED = 0xb48cff;
const HELD = 0x6c7280;
const RODS_FROM_A_MARKER = 3;

function rodBetween(start: Vector3, end: Vector3): BufferGeometry {
  const axis = end.clone().sub(start);
  return new CylinderGeometry(0.006, 0.006, axis.length(), 6)
    .translate(0, axis.length() / 2, 0)
    .applyQuaternion(new Quaternion().setFromUnitVectors(new Vector3(0, 1, 0), axis.normalize()))
    .translate(start.x, start.y, start.z);
}

function shapeOf(prop: watch.Prop): BufferGeometry {
  const markers =
    prop.markerOffsets.length > 0 ? prop.markerOffsets.map(vectorOf) : [new Vector3()];
  const pieces = markers.flatMap((marker) => {
    const nearest = markers
      .filter((other) => other !== marker)
      .sort((a, b) => a.distanceTo(marker) - b.distanceTo(marker))
      .slice(0, RODS_FROM_A_MARKER);
    const ball = new SphereGeometry(0.018, 12, 8).translate(marker.x, marker.y, marker.z);
    return [ball, ...nearest.map((other) => rodBetween(marker, other))];
  });
  return mergeGeometries(pieces);
}

export class Props extends Group {
  private readonly meshes = new Map<number, Mesh<BufferGeometry, Surface>>();

  setScene(props: watch.Prop[]): void {
    [...this.children].forEach(dispose);
    this.meshes.clear();
    for (const prop of props) {
      const mesh = new Mesh(shapeOf(prop), surface(0.45));
      mesh.name = prop.name;
      mesh.castShadow = true;
      this.meshes.set(prop.id, mesh);
      this.add(mesh);
    }
  }

  show(moment: Moment | undefined): void {
    for (const [id, mesh] of this.meshes) {
      const from = moment?.from.frame.props.find((prop) => prop.id === id);
      mesh.visible = from !== undefined;
      if (!moment || !from) continue;
      const to = moment.to.frame.props.find((prop) => prop.id === id) ?? from;
      blendVectors(from.position, to.position, moment.mix, mesh.position);
      blendTurns(from.rotation, to.rotation, moment.mix, mesh.quaternion);
      mesh.material.color.set(from.tracked ? TRACKED : HELD);
    }
  }
}
