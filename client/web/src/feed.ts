// One source being watched: what its stream has said, and the moment that is due on the screen.
import type { Source } from './link';
import type { Update, watch } from './messages';
import { type Between, Playout } from './motion/playout';
import type { Server } from './net/server';
import { type Connection, Stream, type StreamListener } from './net/stream';

/** A frame, with the scene that it belongs to. */
export interface Still {
  scene: watch.Scene;
  frame: watch.Frame;
}
export type Moment = Between<Still>;

// A screen shows no more, and frames between are blended.
const RATE = 60;
const RATE_WHILE_HIDDEN = 1;
const STALL_S = 1;
const BACKLOG_S = 1;

export const nowS = () => performance.now() / 1000;

export class Feed implements StreamListener {
  scene: watch.Scene | undefined;
  status: watch.Status | undefined;
  playback: watch.Playback | undefined;
  /** The newest on any take that the token may review. */
  remarks: watch.Remark[] = [];
  /** The last one that was written while this page watched. */
  newNote: { remark: watch.Remark; heardMs: number } | undefined;
  /** On the live page: the take of the shared review, while there is one. */
  review = '';
  /** As of the last `advance`. */
  moment: Moment | undefined;
  private readonly stream: Stream;
  private playout = new Playout<Still>();
  private newest: Still | undefined;
  /** When a frame last came, or was first to be expected. */
  private heardS = nowS();
  private openedS = nowS();
  private frozen = false;

  constructor(
    server: Server,
    readonly source: Source,
    private markers: boolean,
    /** Called when the takes or their notes may have changed. */
    private readonly onNews: () => void,
  ) {
    this.stream = new Stream(server, this);
  }

  get connection(): Connection {
    return this.stream.connection;
  }

  get jitterS(): number {
    return this.playback?.paused ? 0 : this.playout.jitterS;
  }

  /** The name of the take that is shown; empty if there is none. A link may have its old name. */
  get take(): string {
    return this.playback?.take || (this.source.kind === 'take' ? this.source.take : '');
  }

  get frameIndex(): number {
    const { moment } = this;
    if (!moment) return Math.floor(this.playback?.frame ?? 0);
    const from = moment.from.frame.index;
    return Math.round(from + moment.mix * (moment.to.frame.index - from));
  }

  /** Frames should be coming, and are not. */
  get stalled(): boolean {
    const { playback } = this;
    if (this.source.kind !== 'live' && (!playback?.take || playback.paused)) return false;
    const intervalS = playback?.rate ? 1 / Math.abs(playback.rate * playback.speed) : 0;
    return nowS() - this.heardS > STALL_S + intervalS;
  }

  advance(timeS: number): void {
    if (this.source.kind === 'review' && this.playback?.take === '') this.moment = undefined;
    else if (!this.frozen) this.moment = this.playout.read(timeS) ?? this.moment;
  }

  /** Steers this viewer's own playback. */
  steer(steer: watch.Steer): void {
    this.stream.send({ steer });
  }

  /** Acts as if the server had already obeyed, so that the controls answer at once. */
  expect(steer: watch.Steer): void {
    if (this.playback) this.playback = { ...this.playback, ...steer };
    this.heardS = nowS();
    // Or the picture would run on for a round trip, and then jump back.
    if (steer.paused) this.frozen = true;
  }

  /** The server did not obey. */
  revert(playback: watch.Playback): void {
    this.playback = playback;
    this.frozen = false;
  }

  askFor(markers = this.markers): void {
    const lacksMarkers = markers && !this.markers && this.playback?.paused;
    this.markers = markers;
    // Any steer has a paused frame sent again.
    const steer = lacksMarkers && this.source.kind === 'take' ? {} : undefined;
    this.stream.send({ markers, rate: document.hidden ? RATE_WHILE_HIDDEN : RATE, steer });
  }

  close(): void {
    this.stream.close();
  }

  wishes() {
    const { source, playback } = this;
    const query = { rate: String(RATE), markers: String(this.markers) };
    if (source.kind !== 'take' || !playback?.frames) return { source, query };
    const frame = playback.paused ? Math.floor(playback.frame) : this.frameIndex;
    return { source: { ...source, start: { ...playback, frame } }, query };
  }

  onOpen(): void {
    this.playout = new Playout();
    this.status = this.newest = undefined;
    this.review = '';
    this.heardS = this.openedS = nowS();
    this.askFor();
    this.onNews();
  }

  onUpdate({ scene, frame, status, playback, remarks, review }: Update): void {
    const { take } = this;
    const frames = this.playback?.frames;
    const recording = this.status?.recording ?? '';
    if (scene) this.scene = scene;
    if (status) this.status = status;
    if (remarks) this.hear(remarks.remarks);
    if (review) this.review = review.take;
    if (playback) {
      if (this.playback?.paused || !take) this.heardS = nowS();
      // With an error the server forgets the take's length, but the controls are still needed.
      const known = !playback.frames && playback.take === take ? this.playback : undefined;
      this.playback = { ...playback, frames: known?.frames ?? playback.frames };
    }
    if (frame && this.scene) this.add({ scene: this.scene, frame });
    const isOtherTake = take !== this.take || (frames === 0 && this.playback?.frames);
    if (remarks || isOtherTake || (status && status.recording !== recording)) this.onNews();
  }

  private hear(remarks: watch.Remark[]): void {
    const remark = remarks.at(-1);
    // Those from before come at once, when the stream opens.
    const isBacklog = !this.newest && nowS() - this.openedS < BACKLOG_S;
    const isNews = !isBacklog && remark?.kind === 'note';
    this.newNote = isNews ? { remark, heardMs: performance.now() } : undefined;
    this.remarks = remarks;
  }

  private add(still: Still): void {
    const { frame } = still;
    if (frame.cut && (this.frozen || this.playback?.paused)) this.playout.flush();
    if (frame.cut) this.frozen = false;
    this.heardS = nowS();
    this.playout.push(still, this.heardS, this.stepTo(still));
    this.newest = still;
  }

  private stepTo({ scene, frame }: Still): number | undefined {
    const { newest, playback } = this;
    if (frame.cut || newest?.scene !== scene) return undefined;
    const stepS = playback
      ? (frame.index - newest.frame.index) / (playback.rate * playback.speed)
      : frame.timeS - newest.frame.timeS;
    return stepS > 0 && Number.isFinite(stepS) ? stepS : undefined;
  }
}
