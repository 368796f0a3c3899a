// One of an edited scene's shapes, models or lights.
import {
  BoxGeometry,
  type BufferGeometry,
  Color,
  ConeGeometry,
  CylinderGeometry,
  Group,
  type Material,
  Mesh,
  type Object3D,
  PointLight,
  SphereGeometry,
} from 'three';
import type { scenery } from '../messages';
import { blendTurns, blendVectors, colourOf } from '../motion/blend';
import { dispose, meshesIn } from './dispose';
import { ON_CPU, surface } from './graphics';
import type { Models, Order } from './models';

const SHAPES = new Map<string, () => BufferGeometry>([
  ['box', () => new BoxGeometry(1, 1, 1)],
  ['sphere', () => new SphereGeometry(0.5, 32, 20)],
  ['cylinder', () => new CylinderGeometry(0.5, 0.5, 1, 32)],
  ['cone', () => new ConeGeometry(0.5, 1, 32)],
]);
const FULL_SIZE = { x: 1, y: 1, z: 1 };
const tint = new Color();
const laterTint = new Color();

export class SceneryObject extends Group {
  private readonly light: PointLight | undefined;
  private readonly order: Order | undefined;
  /** Each colour that is drawn, and what it is before the frame's colour multiplies it. */
  private readonly ownColours = new Map<Color, Color>();

  /** A kind that is not known draws nothing. */
  constructor({ name, kind, modelFile }: scenery.Object, models: Models) {
    super();
    this.name = name;
    const shape = SHAPES.get(kind);
    if (shape) {
      const mesh = new Mesh(shape(), surface(0.6));
      mesh.castShadow = true;
      mesh.receiveShadow = !ON_CPU;
      this.wear(mesh);
    } else if (kind === 'light') {
      this.add((this.light = new PointLight()));
    } else if (kind === 'model' && modelFile) {
      this.order = models.order(modelFile, name, (model) => this.wear(model.scene));
    }
  }

  show(from: scenery.ObjectFrame | undefined, later: scenery.ObjectFrame | undefined, mix: number) {
    // A light goes dark instead, as each number of lights needs its own shaders.
    this.visible = from !== undefined || this.light !== undefined;
    if (this.light) this.light.intensity = 0;
    if (!from) return;
    const to = later ?? from;
    blendVectors(from.position, to.position, mix, this.position);
    blendTurns(from.rotation, to.rotation, mix, this.quaternion);
    blendVectors(from.scale ?? FULL_SIZE, to.scale ?? FULL_SIZE, mix, this.scale);
    colourOf(from.colour, tint).lerp(colourOf(to.colour, laterTint), mix);
    for (const [drawn, own] of this.ownColours) drawn.copy(own).multiply(tint);
    if (!this.light) return;
    this.light.color.copy(tint);
    this.light.intensity = (1 - mix) * from.intensity + mix * to.intensity;
  }

  retire(): void {
    if (this.order) this.order.cancelled = true;
    dispose(this);
  }

  private wear(look: Object3D): void {
    for (const { material } of meshesIn(look)) {
      const { color } = material as Material & { color?: Color };
      if (color) this.ownColours.set(color, color.clone());
    }
    this.add(look);
  }
}
