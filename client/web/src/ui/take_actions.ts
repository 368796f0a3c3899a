// What can be done with the take that is shown: dress it, circle it, and show it to everyone.
import type { Session } from '../session';
import { button, byId, changeDetector, setEnabled, setPressed, setShown, setText } from './dom';

export class TakeActions {
  private readonly box = byId('take-actions');
  private readonly character = byId<HTMLSelectElement>('character');
  private readonly circle = button('circle');
  private readonly circleText = byId('circle-text');
  private readonly present = button('present');
  private readonly presentText = byId('present-text');
  private readonly charactersChanged = changeDetector();

  constructor(private readonly session: Session) {
    this.character.onchange = () => session.transport.steer({ character: this.character.value });
    this.circle.onclick = () => {
      const { take } = session.library;
      return session.command({ circleTake: { take: take?.name, undo: take?.circled } });
    };
    this.present.onclick = () =>
      session.feed.source.kind === 'review'
        ? session.command({ review: { take: '' } })
        : this.startReview();
  }

  update(): void {
    const { session } = this;
    const { feed, library, transport } = session;
    setShown(this.box, feed.take !== '' && session.reviewedTake !== undefined);
    if (!library.take || this.box.hidden) return;
    setShown(this.circle, session.may('review'));
    setPressed(this.circle, library.take.circled);
    setText(this.circleText, library.take.circled ? 'Circled' : 'Circle');
    setShown(this.present, session.may('operate'));
    setText(this.presentText, feed.source.kind === 'review' ? 'End the review' : 'Show everyone');

    setEnabled(this.character, transport.steerable);
    const worn = feed.playback?.character ?? '';
    if (!this.charactersChanged(library.characters, worn)) return;
    const optionFor = (name: string) =>
      new Option(name || 'As recorded', name, false, name === worn);
    this.character.replaceChildren(...['', ...library.characters].map(optionFor));
  }

  private async startReview(): Promise<void> {
    const { feed, transport } = this.session;
    const { speed, paused, loop, character } = feed.playback ?? {};
    const review = { take: feed.take, frame: transport.frame, speed, paused, loop, character };
    if (await this.session.command({ review })) this.session.open({ kind: 'review' });
  }
}
