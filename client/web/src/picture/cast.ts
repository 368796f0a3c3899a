// The scene's actors.
import { Group } from 'three';
import type { Moment } from '../feed';
import type { watch } from '../messages';
import { Figure } from './figure';
import type { Models } from './models';

export class Cast extends Group {
  private members = new Map<number, { figure: Figure; costume: string }>();

  constructor(private readonly models: Models) {
    super();
    this.name = 'cast';
  }

  /** Those that have a pose. */
  get figures(): Figure[] {
    return [...this.members.values()].map(({ figure }) => figure).filter(({ visible }) => visible);
  }

  /** An actor whose character stays the same keeps its model. */
  setScene(actors: watch.Actor[]): void {
    const before = this.members;
    this.members = new Map();
    for (const { id, name, character, characterFile } of actors) {
      if (!character || this.members.has(id)) continue;
      const costume = JSON.stringify([characterFile, character.skeleton, character.parts]);
      let member = before.get(id);
      if (member?.costume === costume) before.delete(id);
      else member = { figure: new Figure(character, characterFile, this.models), costume };
      member.figure.name = name;
      this.members.set(id, member);
      this.add(member.figure);
    }
    for (const { figure } of before.values()) figure.retire();
  }

  /** With `onActors`, each has their actor's size and place, to lie on a video of them. */
  show(moment: Moment | undefined, onActors: boolean): void {
    for (const [id, { figure }] of this.members) {
      const within = (frame?: watch.Frame) => frame?.actors.find((actor) => actor.id === id);
      const actor = moment?.from.scene.actors.find((one) => one.id === id);
      const hipsM = onActors ? actor?.skeleton?.joints[0]?.offset?.y : undefined;
      figure.pose(within(moment?.from.frame), within(moment?.to.frame), moment?.mix ?? 0, hipsM);
    }
  }
}
