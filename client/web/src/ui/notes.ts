// The remarks on the take that is shown, and the form for a new note.
import type { watch } from '../messages';
import type { Session } from '../session';
import {
  button,
  byId,
  changeDetector,
  make,
  setEnabled,
  setShown,
  setText,
  setTone,
  type Tone,
  words,
} from './dom';

const AUTHOR_KEY = 'sinew.author';

export function toneOf({ kind }: watch.Remark): Tone {
  return kind === 'note' ? 'shared' : kind === 'mark' ? 'good' : 'warning';
}

/** A browser may forbid storage, and the name must then be typed each time. */
function storage(): Storage | undefined {
  try {
    return localStorage;
  } catch {
    return undefined;
  }
}

export class Notes {
  private readonly list = byId('notes');
  private readonly count = byId('note-count');
  private readonly form = byId<HTMLFormElement>('note-form');
  private readonly text = byId<HTMLTextAreaElement>('note-text');
  private readonly author = byId<HTMLInputElement>('note-author');
  private readonly send = button('note-send');
  private readonly changed = changeDetector();
  /** Where the writer began. A shared review moves on meanwhile. */
  private about: { take: string; frame: number } | undefined;
  private sending = false;

  constructor(private readonly session: Session) {
    this.author.value = storage()?.getItem(AUTHOR_KEY) ?? '';
    this.text.onfocus = () => {
      const { feed, transport } = session;
      if (feed.source.kind === 'take' && !feed.playback?.paused) transport.pause();
    };
    this.text.oninput = () => (this.about = this.text.value ? this.subject : undefined);
    this.text.onkeydown = (event) => {
      if (event.key === 'Escape') this.text.blur();
      if (event.key !== 'Enter' || event.shiftKey || event.isComposing) return;
      event.preventDefault();
      this.form.requestSubmit();
    };
    this.form.onsubmit = (event) => {
      event.preventDefault();
      if (!this.sending) void this.submit();
    };
  }

  private get subject() {
    const { feed, transport } = this.session;
    const here = { take: feed.take, frame: transport.frame };
    return feed.source.kind === 'take' ? here : (this.about ?? here);
  }

  focus(): void {
    this.text.focus();
  }

  update(): void {
    const { feed, library, transport } = this.session;
    const { take } = library;
    setShown(this.form, take !== undefined && this.session.may('review'));
    setEnabled(this.send, !this.sending);
    if (!this.changed(take, feed.take, transport.steerable)) return;
    const remarks = [...(take?.remarks ?? [])].sort((a, b) => a.frame - b.frame);
    setText(this.count, remarks.length > 0 ? String(remarks.length) : '');
    const rows = remarks.map((remark) => make('li', '', this.rowFor(remark)));
    const nothing = !feed.take
      ? 'Open a take to see its notes.'
      : this.session.may('review')
        ? 'This take has no notes yet.'
        : 'This link is for watching. Notes need a link for review.';
    this.list.replaceChildren(...(rows.length > 0 ? rows : [make('li', 'empty', nothing)]));
  }

  private rowFor(remark: watch.Remark): HTMLElement {
    const speaker = { mark: 'Mark', notice: 'Server' }[remark.kind] ?? (remark.author || 'Note');
    const row = make(
      'button',
      'row',
      make('span', 'figures', remark.timecode),
      words('name', speaker),
    );
    if (remark.text) row.append(words('words', remark.text));
    row.onclick = () => this.session.transport.showFrame(remark.frame);
    setEnabled(row, this.session.transport.steerable);
    setTone(row, toneOf(remark));
    return row;
  }

  private async submit(): Promise<void> {
    const author = this.author.value.trim();
    this.sending = true;
    if (
      await this.session.command({ addNote: { ...this.subject, text: this.text.value, author } })
    ) {
      this.text.value = '';
      this.about = undefined;
    }
    this.sending = false;
    storage()?.setItem(AUTHOR_KEY, author);
  }
}
