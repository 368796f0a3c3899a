import { BufferAttribute, DoubleSide, Mesh, PlaneGeometry } from 'three';
import type { scenery } from '../messages';
import { colourOf, unpackPoints } from '../motion/blend';
import { type Surface, surface } from './graphics';

export class Cloth extends Mesh<PlaneGeometry, Surface> {
  private readonly places: Float32Array;

  constructor({ name, columns, rows, colour }: scenery.Cloth) {
    super(
      // Its vertices run row after row, as the stream's do.
      new PlaneGeometry(1, 1, Math.max(columns - 1, 1), Math.max(rows - 1, 1)),
      surface(0.85, { color: colourOf(colour), side: DoubleSide }),
    );
    this.name = name;
    this.castShadow = true;
    this.frustumCulled = false;
    this.places = new Float32Array(3 * this.geometry.getAttribute('position').count);
    this.geometry.setAttribute('position', new BufferAttribute(this.places, 3));
  }

  show(from: scenery.PackedPoints | undefined, to: scenery.PackedPoints | undefined, mix: number) {
    const [earlier, later] = [unpackPoints(from), unpackPoints(to)];
    this.visible = earlier.length === this.places.length;
    if (!this.visible) return;
    earlier.forEach((value, i) => (this.places[i] = value + mix * ((later[i] ?? value) - value)));
    this.geometry.getAttribute('position').needsUpdate = true;
    this.geometry.computeVertexNormals();
  }
}
