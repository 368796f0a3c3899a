// What an edited scene has beside its actors.
import { Box3, Group, Vector3 } from 'three';
import type { scenery } from '../messages';
import { Cloth } from './cloth';
import { dispose } from './dispose';
import type { Models } from './models';
import { Particles } from './particles';
import { SceneryObject } from './scenery_object';

// More would not fit the shaders of a phone.
const MOST_LIGHTS = 16;

export class Scenery extends Group {
  hasLights = false;
  private described = '';
  private objects: SceneryObject[] = [];
  private cloths: Cloth[] = [];
  private readonly emitters: Particles[] = [];

  constructor(private readonly models: Models) {
    super();
  }

  setScene(set: scenery.Scenery | undefined): void {
    const described = JSON.stringify(set ?? null);
    if (described === this.described) return;
    this.described = described;
    for (const object of this.objects) object.retire();
    this.cloths.forEach(dispose);
    let lights = 0;
    this.objects = (set?.objects ?? []).map((object) => {
      const tooMany = object.kind === 'light' && ++lights > MOST_LIGHTS;
      return new SceneryObject(tooMany ? { ...object, kind: '' } : object, this.models);
    });
    this.hasLights = lights > 0;
    this.cloths = (set?.cloths ?? []).map((cloth) => new Cloth(cloth));
    for (const each of [...this.objects, ...this.cloths]) this.add(each);
  }

  show(from: scenery.SceneryFrame | undefined, to: scenery.SceneryFrame | undefined, mix: number) {
    const byIndex = (frame?: scenery.SceneryFrame) =>
      new Map(frame?.objects.map((object) => [object.index, object]));
    const [earlier, later] = [byIndex(from), byIndex(to)];
    this.objects.forEach((object, i) => object.show(earlier.get(i), later.get(i), mix));
    this.cloths.forEach((cloth, i) => cloth.show(from?.cloths[i], to?.cloths[i], mix));
    const particles = (mix < 0.5 ? from : to)?.particles ?? [];
    while (this.emitters.length < particles.length) {
      const emitter = new Particles();
      this.emitters.push(emitter);
      this.add(emitter);
    }
    this.emitters.forEach((emitter, i) => emitter.show(particles[i]));
  }

  /** Round the things that cast shadows; empty if there are none. */
  bounds(): Box3 {
    const bounds = new Box3();
    for (const object of this.objects) {
      if (object.visible) bounds.expandByObject(object);
    }
    for (const cloth of this.cloths.filter(({ visible }) => visible)) {
      bounds.expandByPoint(
        new Vector3().fromBufferAttribute(cloth.geometry.getAttribute('position'), 0),
      );
    }
    return bounds;
  }
}
