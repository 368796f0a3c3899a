// One emitter's particles, as discs that face the eye and fade with age.
import {
  Color,
  Float32BufferAttribute,
  InstancedBufferAttribute,
  InstancedBufferGeometry,
  Mesh,
  ShaderMaterial,
} from 'three';
import type { scenery } from '../messages';
import { colourOf, unpackPoints } from '../motion/blend';

const vertexShader = `
  attribute vec3 centre;
  attribute float life;
  uniform float size;
  varying vec3 cornerAndLife;
  void main() {
    cornerAndLife = vec3(position.xy, life);
    vec4 seen = modelViewMatrix * vec4(centre, 1.0) + vec4(0.5 * size * position.xy, 0.0, 0.0);
    gl_Position = projectionMatrix * seen;
  }
`;
const fragmentShader = `
  uniform vec3 colour;
  varying vec3 cornerAndLife;
  void main() {
    float inside = 1.0 - smoothstep(0.6, 1.0, length(cornerAndLife.xy));
    gl_FragColor = vec4(colour, inside * sqrt(cornerAndLife.z));
    #include <colorspace_fragment>
  }
`;

function discsWithRoomFor(count: number): InstancedBufferGeometry {
  const discs = new InstancedBufferGeometry();
  discs.setIndex([0, 1, 2, 0, 2, 3]);
  const corners = [-1, -1, 0, 1, -1, 0, 1, 1, 0, -1, 1, 0];
  discs.setAttribute('position', new Float32BufferAttribute(corners, 3));
  discs.setAttribute('centre', new InstancedBufferAttribute(new Float32Array(3 * count), 3));
  discs.setAttribute('life', new InstancedBufferAttribute(new Uint8Array(count), 1, true));
  return discs;
}

export class Particles extends Mesh<InstancedBufferGeometry, ShaderMaterial> {
  private readonly look = { size: { value: 0 }, colour: { value: new Color() } };

  constructor() {
    super(
      discsWithRoomFor(256),
      new ShaderMaterial({ vertexShader, fragmentShader, transparent: true, depthWrite: false }),
    );
    this.material.uniforms = this.look;
    this.name = 'particles';
    this.frustumCulled = false;
  }

  /** A particle has no identity from frame to frame, so there is nothing to blend. */
  show(emitter: scenery.Particles | undefined): void {
    this.visible = emitter !== undefined;
    if (!emitter) return;
    const centres = unpackPoints(emitter.points);
    const count = Math.min(Math.floor(centres.length / 3), emitter.life.length);
    if (count > this.geometry.getAttribute('life').count) {
      this.geometry.dispose();
      this.geometry = discsWithRoomFor(2 * count);
    }
    this.fill('centre', centres.subarray(0, 3 * count));
    this.fill('life', emitter.life.subarray(0, count));
    this.geometry.instanceCount = count;
    this.look.size.value = emitter.size;
    colourOf(emitter.colour, this.look.colour.value);
  }

  private fill(name: string, values: ArrayLike<number>): void {
    const attribute = this.geometry.getAttribute(name);
    attribute.array.set(values);
    attribute.needsUpdate = true;
  }
}
