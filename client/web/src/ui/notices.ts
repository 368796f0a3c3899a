// The picture's corner: the recording, the server's notices, a review or note, and what is loading.
import type { watch } from '../messages';
import type { Session } from '../session';
import type { Picture } from '../picture/picture';
import {
  byId,
  changeDetector,
  lead,
  make,
  setShown,
  setText,
  setTone,
  type Tone,
  words,
} from './dom';

const MOST_NOTICES = 3;
const TOAST_MS = 6000;
const NOTE_MS = 10_000;
const MOST_NOTE_LETTERS = 140;
let toastTimer = 0;

/** Says for a few seconds why something was not done. */
export function toast(text: string): void {
  const element = byId('toast');
  setText(element, text);
  setShown(element, true);
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => setShown(element, false), TOAST_MS);
}

function lineFor({ author, take, text }: watch.Remark): string {
  const letters = [...text];
  const rest = letters.length > MOST_NOTE_LETTERS ? '…' : '';
  return `${author || 'A note'} on ${take}: ${letters.slice(0, MOST_NOTE_LETTERS).join('')}${rest}`;
}

export class Notices {
  private readonly recording = byId('recording');
  private readonly recordingName = byId('recording-name');
  private readonly list = byId('notices');
  private readonly review = byId<HTMLAnchorElement>('review-news');
  private readonly changed = changeDetector();

  constructor(
    private readonly session: Session,
    private readonly picture: Picture | undefined,
  ) {
    lead(this.review, session, { kind: 'review' });
  }

  update(): void {
    const { feed, recording } = this.session;
    // What was true when the connection broke may be so no longer.
    const status = feed.connection.state === 'open' ? feed.status : undefined;
    setShown(this.recording, recording !== '');
    setText(this.recordingName, recording);

    setShown(this.review, feed.connection.state === 'open' && feed.review !== '');
    setText(byId('review-take'), feed.review);

    const notices = (status?.notices ?? []).filter(({ isInfo }) => !isInfo);
    const lines = notices
      .slice(0, MOST_NOTICES)
      .map(({ text }): [string, Tone] => [text, 'warning']);
    if (notices.length > MOST_NOTICES)
      lines.push([`${notices.length - MOST_NOTICES} more`, 'warning']);
    if (feed.playback?.error && feed.moment) lines.push([feed.playback.error, 'warning']);
    const note = feed.source.kind === 'live' ? feed.newNote : undefined;
    if (note && performance.now() < note.heardMs + NOTE_MS)
      lines.push([lineFor(note.remark), 'shared']);
    const frame = feed.moment?.from.frame;
    if (frame && !frame.scenery && !frame.actors.some((actor) => actor.characterPose)) {
      lines.push(['Nobody is tracked', 'quiet']);
    }
    for (const { news, failed } of this.picture?.models.pending.slice(0, MOST_NOTICES) ?? []) {
      lines.push([news, failed ? 'bad' : 'shared']);
    }
    if (!this.changed(...lines.flat())) return;
    this.list.replaceChildren(
      ...lines.map(([text, tone]) => {
        const chip = make('li', 'chip', words('', text));
        setTone(chip, tone);
        return chip;
      }),
    );
  }
}
