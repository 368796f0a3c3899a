// Writing a note, or changing one's own. A note stays where it was begun, whatever plays meanwhile.
import type { TakeInfo, watch } from '../messages';
import type { Session } from '../session';
import { recall, remember } from '../storage';
import { button, byId, setShown, setText, setTone } from './dom';
import { timecodeOf } from './header';
import { toast } from './notices';

// The server's limit.
const MOST_LETTERS = 2000;
const COUNTS_FROM_LETTERS = 1800;

interface Place {
  take: TakeInfo;
  timecode: string;
  /** A take's frame, or on the live page the time of one that is being recorded. */
  when: { frame: number } | { timeOfDayS: number };
  /** Of the note that is being changed. */
  madeUnixS?: number;
}

interface Draft {
  place: Place;
  text: string;
}

const lettersIn = (text: string) => [...text].length;

export class NoteForm {
  private readonly form = byId<HTMLFormElement>('note-form');
  private readonly text = byId<HTMLTextAreaElement>('note-text');
  private readonly author = byId<HTMLInputElement>('note-author');
  private readonly placeText = byId('note-place');
  private readonly room = byId('note-room');
  private readonly move = button('note-move');
  private readonly cancel = button('note-cancel');
  private readonly send = button('note-send');
  private place: Place | undefined;
  /** Refused, or set aside for an edit. Each comes back when the field is free. */
  private readonly waiting: Draft[] = [];

  constructor(private readonly session: Session) {
    this.author.value = recall('author');
    this.text.onfocus = () => {
      const { feed, transport } = session;
      if (feed.source.kind === 'take' && !feed.playback?.paused && !this.place) transport.pause();
    };
    this.text.oninput = () => {
      if (this.text.value) this.place ??= this.here;
      else if (!this.isEditing) this.place = undefined;
    };
    this.text.onkeydown = (event) => {
      if (event.key === 'Escape') this.text.blur();
      if (event.key !== 'Enter' || event.shiftKey || event.isComposing) return;
      event.preventDefault();
      this.form.requestSubmit();
    };
    this.move.onclick = () => (this.place = this.here);
    this.cancel.onclick = () => this.show(this.waiting.shift());
    this.form.onsubmit = (event) => {
      event.preventDefault();
      void this.submit();
    };
    addEventListener('beforeunload', (event) => {
      if (this.text.value.trim() || this.waiting.length > 0) event.preventDefault();
    });
  }

  focus(): void {
    this.text.focus();
  }

  edit(take: TakeInfo, { frame, timecode, madeUnixS, text }: watch.Remark): void {
    if (this.place) this.waiting.unshift({ place: this.place, text: this.text.value });
    this.show({ place: { take, timecode, when: { frame }, madeUnixS }, text });
    this.focus();
  }

  update(): void {
    if (!this.text.value && !this.place && this.waiting.length > 0) this.show(this.waiting.shift());
    const { here, isEditing } = this;
    const place = this.place ?? here;
    setShown(this.form, place !== undefined || this.text.value !== '');
    const verb = isEditing ? 'Changing your note on' : 'On';
    const more = this.waiting.length > 0 ? ` · ${this.waiting.length} more unsent` : '';
    setText(
      this.placeText,
      place ? `${verb} ${this.nameOf(place.take)} at ${place.timecode}${more}` : '',
    );
    const isHere =
      JSON.stringify([place?.take.name, place?.when]) ===
      JSON.stringify([here?.take.name, here?.when]);
    setShown(this.move, here !== undefined && !isHere && !isEditing);
    setShown(this.cancel, isEditing);
    setText(this.send, isEditing ? 'Save' : 'Add note');
    const letters = lettersIn(this.text.value);
    setText(this.room, letters < COUNTS_FROM_LETTERS ? '' : `${letters} of ${MOST_LETTERS}`);
    setTone(this.room, letters > MOST_LETTERS ? 'bad' : 'quiet');
  }

  private get isEditing(): boolean {
    return this.place?.madeUnixS !== undefined;
  }

  private get here(): Place | undefined {
    const { session } = this;
    const { feed, transport, reviewedTake: take } = session;
    if (!take || !session.may('review')) return undefined;
    const timecode = timecodeOf(session);
    if (feed.take) return { take, timecode, when: { frame: transport.frame } };
    const timeOfDayS = feed.moment?.from.frame.timeOfDayS;
    return timeOfDayS ? { take, timecode, when: { timeOfDayS } } : undefined;
  }

  /** It may have been renamed, and its old name given to another. */
  private nameOf({ name, startedUnixS }: TakeInfo): string {
    const alike = this.session.library.takes?.filter((take) => take.startedUnixS === startedUnixS);
    return (alike?.find((take) => take.name === name) ?? alike?.[0])?.name ?? name;
  }

  private show(draft: Draft | undefined): void {
    this.place = draft?.place;
    this.text.value = draft?.text ?? '';
  }

  // The field is emptied at once, so that the next note can be typed while this one is on its way.
  private async submit(): Promise<void> {
    const place = this.place ?? this.here;
    const text = this.text.value;
    const excess = lettersIn(text) - MOST_LETTERS;
    if (!place || !text.trim()) return;
    if (excess > 0) return toast(`A note has at most ${MOST_LETTERS} letters: ${excess} too many.`);
    const author = this.author.value.trim();
    remember('author', author);
    this.show(undefined);
    const note = { take: this.nameOf(place.take), text, key: this.session.server.noteKey };
    const { madeUnixS, when } = place;
    const command =
      madeUnixS === undefined
        ? { addNote: { ...note, ...when, author } }
        : { changeNote: { ...note, madeUnixS } };
    if (!(await this.session.command(command))) this.waiting.push({ place, text });
  }
}
