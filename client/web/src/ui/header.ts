// What is shown, its timecode, and the state of the connection.
import type { Feed } from '../feed';
import type { Session } from '../session';
import { timecodeAfter } from '../timecode';
import { byId, setAttribute, setShown, setText, setTone, type Tone } from './dom';

const MODES: Record<Feed['source']['kind'], [string, Tone]> = {
  live: ['Live', 'good'],
  take: ['Take', 'accent'],
  review: ['Shared review', 'shared'],
};
const MOST_NAMES = 3;
const UNSTEADY_JITTER_S = 0.3;

export function timecodeOf({ feed, library, transport }: Session): string {
  const still = feed.moment?.from;
  const { take } = library;
  if (feed.take && take?.start) return timecodeAfter(take.start, transport.frame / take.rate);
  return (!feed.take && still?.frame.timecode?.text) || '--:--:--:--';
}

function healthOf(feed: Feed): [string, Tone] {
  switch (feed.connection.state) {
    case 'connecting':
      return ['Connecting', 'quiet'];
    case 'lost':
      return ['Reconnecting', 'bad'];
    case 'refused':
      return ['Refused', 'bad'];
    case 'open':
      if (feed.moment && feed.stalled) return ['Stalled', 'warning'];
      return feed.jitterS > UNSTEADY_JITTER_S ? ['Unsteady', 'warning'] : ['Connected', 'good'];
  }
}

export class Header {
  private readonly title = byId('title');
  private readonly mode = byId('mode');
  private readonly subtitle = byId('subtitle');
  private readonly timecode = byId('timecode');
  private readonly connection = byId('connection');
  private readonly connectionText = byId('connection-text');

  constructor(private readonly session: Session) {}

  update(): void {
    const { feed, uploads } = this.session;
    const scene = feed.source.kind === 'live' || feed.take ? feed.scene : undefined;
    const name = uploads.playedAs(feed.take)?.takeFile ?? (feed.take || scene?.name);
    setText(this.title, name || 'Sinew');
    const tabTitle = name ? `${name} · Sinew` : 'Sinew';
    if (document.title !== tabTitle) document.title = tabTitle;

    const [mode, modeTone] = MODES[feed.source.kind];
    setShown(
      this.mode,
      feed.source.kind !== 'live' || (feed.connection.state === 'open' && !!scene),
    );
    setText(this.mode, mode);
    setTone(this.mode, modeTone);
    const names = scene?.actors.map((actor) => actor.name) ?? [];
    const actors = names.length > MOST_NAMES ? `${names.length} actors` : names.join(', ');
    const rate = scene?.rate && `${Number(scene.rate.toFixed(2))} Hz`;
    setText(this.subtitle, [actors, rate].filter(Boolean).join(' · '));
    setText(this.timecode, timecodeOf(this.session));

    const [health, tone] = healthOf(feed);
    setText(this.connectionText, health);
    setTone(this.connection, tone);
    const jitterMs = 10 * Math.round(100 * feed.jitterS);
    setAttribute(this.connection, 'title', `${health}. Frames come up to ${jitterMs} ms late.`);
  }
}
