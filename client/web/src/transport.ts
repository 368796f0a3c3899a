// Play, pause and seek, for a viewer's own take or, by an operator, for the shared review.
import { type Feed, nowS } from './feed';
import type { watch } from './messages';
import { reasonOf, type Server } from './net/server';

// Scrubbing would otherwise fill a slow link with frames that nobody waits for any more.
const LEAST_GAP_MS = 40;
const PATIENCE_FOR_SEEK_S = 2;

export class Transport {
  private unsent: watch.Steer | undefined;
  private sending = false;
  private sought: { frame: number; untilS: number } | undefined;

  constructor(
    private readonly server: Server,
    private readonly feed: Feed,
    private readonly mayOperate: () => boolean,
    private readonly complain: (text: string) => void,
  ) {}

  get steerable(): boolean {
    const { source, playback } = this.feed;
    return (
      Boolean(playback?.take && playback.frames) && (source.kind === 'take' || this.mayOperate())
    );
  }

  /** The frame that is shown, or the one that has been asked for and is on its way. */
  get frame(): number {
    const { frameIndex, playback } = this.feed;
    if (!this.sought || !playback) return frameIndex;
    const slack = playback.paused ? 0 : Math.abs(playback.rate * playback.speed) / 4;
    const arrived = Math.abs(frameIndex - this.sought.frame) <= slack;
    if (arrived || nowS() > this.sought.untilS) this.sought = undefined;
    return this.sought?.frame ?? frameIndex;
  }

  togglePlay(): void {
    const { playback } = this.feed;
    if (!playback?.paused) return this.pause();
    const [first, last] = playback.speed > 0 ? [0, playback.frames - 1] : [playback.frames - 1, 0];
    this.steer(this.frame === last ? { paused: false, frame: first } : { paused: false });
  }

  /** At the frame that this viewer sees, though the server is further on. */
  pause(): void {
    this.steer({ paused: true, frame: this.frame });
  }

  step(frames: number): void {
    this.showFrame(this.frame + frames);
  }

  showFrame(frame: number): void {
    const last = (this.feed.playback?.frames ?? 1) - 1;
    this.steer({ paused: true, frame: Math.max(Math.min(Math.round(frame), last), 0) });
  }

  steer(steer: watch.Steer): void {
    const before = this.feed.playback;
    if (!this.steerable || !before) return;
    if (steer.frame !== undefined) {
      this.sought = { frame: steer.frame, untilS: nowS() + PATIENCE_FOR_SEEK_S };
    }
    this.feed.expect(steer);
    this.unsent = { ...this.unsent, ...steer };
    if (!this.sending) void this.sendAll(before);
  }

  // One at a time, so that they are obeyed in order.
  private async sendAll(before: watch.Playback): Promise<void> {
    this.sending = true;
    try {
      for (let steer = this.unsent; steer; steer = this.unsent) {
        this.unsent = undefined;
        if (this.feed.source.kind === 'take') this.feed.steer(steer);
        else await this.server.command({ review: steer });
        await new Promise((resolve) => setTimeout(resolve, LEAST_GAP_MS));
      }
    } catch (error) {
      this.unsent = this.sought = undefined;
      this.feed.revert(before);
      this.complain(reasonOf(error));
    }
    this.sending = false;
  }
}
