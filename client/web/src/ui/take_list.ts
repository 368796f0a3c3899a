// All that the token may open: the live capture, the shared review and the takes.
import type { TakeInfo } from '../messages';
import type { Session } from '../session';
import { duration } from '../timecode';
import {
  button,
  byId,
  changeDetector,
  icon,
  lead,
  make,
  setAttribute,
  setPressed,
  setShown,
  setText,
  setTone,
  words,
} from './dom';

function detailOf(take: TakeInfo): string {
  if (take.error) return take.error;
  if (take.unsolved) return 'Solved when it is first played';
  const day = new Date(1000 * take.startedUnixS).toLocaleDateString(undefined, {
    day: 'numeric',
    month: 'short',
  });
  return [
    `${day} ${take.timecode.replace('00:00:00:00', '').slice(0, 8)}`.trim(),
    take.actors.join(', '),
  ]
    .filter(Boolean)
    .join(' · ');
}

export class TakeList {
  private readonly live = byId<HTMLAnchorElement>('go-live');
  private readonly review = byId<HTMLAnchorElement>('go-review');
  private readonly search = byId<HTMLInputElement>('search');
  private readonly circledToggle = button('only-circled');
  private readonly list = byId('takes');
  private readonly count = byId('take-count');
  private readonly changed = changeDetector();
  private onlyCircled = false;

  constructor(private readonly session: Session) {
    lead(this.live, session, { kind: 'live' });
    lead(this.review, session, { kind: 'review' });
    this.circledToggle.onclick = () => (this.onlyCircled = !this.onlyCircled);
  }

  update(): void {
    const { feed, library, recording } = this.session;
    const { access, takes } = library;
    setShown(this.live, access?.live ?? false);
    setShown(this.review, Boolean(access && (access.allTakes || access.takes.length > 0)));
    setAttribute(this.live, 'aria-current', feed.source.kind === 'live');
    setAttribute(this.review, 'aria-current', feed.source.kind === 'review');
    setPressed(this.circledToggle, this.onlyCircled);

    const sought = this.search.value.trim().toLowerCase();
    if (!this.changed(takes, feed, feed.take, sought, this.onlyCircled, recording)) return;
    setText(this.count, takes?.length ? String(takes.length) : '');
    const rows = (takes ?? [])
      .filter((take) => take.circled || !this.onlyCircled)
      .filter((take) =>
        [take.name, ...take.actors].some((name) => name.toLowerCase().includes(sought)),
      )
      .map((take) => make('li', '', this.rowFor(take, take.name === recording)));
    const nothing = takes?.length ? 'No take matches.' : 'There are no takes to show.';
    this.list.replaceChildren(...(rows.length > 0 ? rows : [make('li', 'empty', nothing)]));
  }

  private rowFor(take: TakeInfo, isRecording: boolean): HTMLElement {
    const { source, take: shown } = this.session.feed;
    const row = make('a', 'row', words('name', take.name));
    if (take.circled) row.append(icon('circle', 'circled', 'Circled'));
    if (!take.finished) {
      const state = take.error ? 'Unreadable' : isRecording ? 'Recording' : 'Unfinished';
      setTone(
        row.appendChild(make('span', 'badge', state)),
        state === 'Unfinished' ? 'warning' : 'bad',
      );
    }
    if (!take.error) {
      if (!take.unsolved) row.append(make('span', 'figures', duration(take.frames / take.rate)));
      lead(row, this.session, { kind: 'take', take: take.name, start: { loop: take.finished } });
    }
    row.append(words('detail', detailOf(take)));
    row.title = take.name;
    setAttribute(row, 'aria-current', source.kind === 'take' && shown === take.name);
    return row;
  }
}
