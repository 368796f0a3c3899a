// The remarks on the take that is shown or, on the live page, the newest on any take.
import type { TakeInfo, watch } from '../messages';
import type { Session } from '../session';
import {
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
import type { NoteForm } from './note_form';

const LISTED_KINDS = ['note', 'mark', 'notice'];

export function toneOf({ kind }: watch.Remark): Tone {
  return kind === 'note' ? 'shared' : kind === 'mark' ? 'good' : 'warning';
}

export class Notes {
  private readonly list = byId('notes');
  private readonly count = byId('note-count');
  private readonly export = byId<HTMLAnchorElement>('note-export');
  private readonly changed = changeDetector();

  constructor(
    private readonly session: Session,
    private readonly form: NoteForm,
  ) {}

  update(): void {
    const { session } = this;
    const { feed, library, transport, reviewedTake: take } = session;
    if (!this.changed(take, feed.take, feed.remarks, library.access, transport.steerable)) return;
    const remarks = this.remarksToList(take);
    setText(this.count, remarks.length > 0 ? String(remarks.length) : '');
    const rows = remarks.map((remark) => this.itemFor(remark, take));
    this.list.replaceChildren(...(rows.length > 0 ? rows : [make('li', 'empty', this.whyNone())]));

    setShown(this.export, session.may('review') && (remarks.length > 0 || !feed.take));
    setText(byId('note-export-text'), feed.take ? 'These notes as CSV' : 'All takes’ notes as CSV');
    this.export.href = session.server.url('v1/notes.csv', {
      ...(feed.take && { take: feed.take }),
      bom: 'true',
    }).href;
    this.export.download = `${feed.take ? `${feed.take} ` : ''}notes.csv`;
  }

  private remarksToList(take: TakeInfo | undefined): watch.Remark[] {
    const { feed } = this.session;
    const ofTake = (take?.remarks ?? []).map((remark) => ({ ...remark, take: take?.name ?? '' }));
    if (feed.take) return ofTake.sort((a, b) => a.frame - b.frame);
    const others = feed.remarks.filter(
      (one) => one.take !== take?.name && LISTED_KINDS.includes(one.kind),
    );
    return [...ofTake, ...others].sort((a, b) => b.madeUnixS - a.madeUnixS);
  }

  private whyNone(): string {
    const { feed, uploads } = this.session;
    if (!this.session.may('review'))
      return 'This link is for watching. Notes need a link for review.';
    if (uploads.playedAs(feed.take)) return 'An upload has no notes. Its findings are under Solve.';
    return feed.take ? 'This take has no notes yet.' : 'New notes on any take appear here.';
  }

  private itemFor(remark: watch.Remark, take: TakeInfo | undefined): HTMLElement {
    const { session } = this;
    const speaker = { mark: 'Mark', notice: 'Server' }[remark.kind] ?? (remark.author || 'Note');
    const row = make(
      'button',
      'row',
      make('span', 'figures', remark.timecode),
      words('name', speaker),
    );
    if (!session.feed.take) row.append(words('detail', remark.take));
    if (remark.text) row.append(words('words', remark.text));
    row.onclick = () => session.showFrame(remark.take, remark.frame);
    setEnabled(row, session.transport.steerable || !session.feed.take);
    setTone(row, toneOf(remark));
    const item = make('li', '', row);
    if (remark.kind !== 'note' || !(remark.own || session.may('operate'))) return item;
    const actions = item.appendChild(make('div', 'note-actions', this.deleteButton(remark)));
    if (remark.own && take) {
      const edit = make('button', 'link', 'Edit');
      edit.onclick = () => this.form.edit(take, remark);
      actions.prepend(edit);
    }
    return item;
  }

  /** It takes two clicks, as there is no way back. */
  private deleteButton({ take, madeUnixS }: watch.Remark): HTMLElement {
    const { session } = this;
    const remove = make('button', 'link', 'Delete');
    remove.onclick = () => {
      setText(remove, 'Really delete');
      setTone(remove, 'bad');
      const changeNote = { take, madeUnixS, key: session.server.noteKey, text: '' };
      remove.onclick = () => session.command({ changeNote });
    };
    return remove;
  }
}
