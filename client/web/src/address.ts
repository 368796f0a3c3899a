// Keeps the page's address at the moment that is shown, so that a copy or a reload opens there.
import { linkTo } from './link';
import type { Session } from './session';

// Safari allows 100 changes in 30 s.
const PAUSED_GAP_MS = 350;
const PLAYING_GAP_MS = 1000;

export class Address {
  private changedMs = 0;

  constructor(private readonly session: Session) {}

  update(): void {
    const { feed, transport, server } = this.session;
    const { playback, take } = feed;
    if (feed.source.kind !== 'take' || !playback || !feed.moment) return;
    const gapMs = playback.paused ? PAUSED_GAP_MS : PLAYING_GAP_MS;
    if (performance.now() < this.changedMs + gapMs) return;
    const start = { ...playback, frame: transport.frame };
    const link = linkTo({ kind: 'take', take, start }, server.token);
    if (link === location.href) return;
    history.replaceState(null, '', link);
    this.changedMs = performance.now();
  }
}
