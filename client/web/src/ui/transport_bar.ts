// The bar below a take: its timeline, and the buttons that steer it.
import type { Session } from '../session';
import { duration } from '../timecode';
import {
  button,
  byId,
  changeDetector,
  setAttribute,
  setEnabled,
  setPressed,
  setShown,
  setText,
} from './dom';
import { Timeline } from './timeline';

const SPEEDS = [-1, 0.1, 0.25, 0.5, 1, 2, 4];

export class TransportBar {
  private readonly bar = byId('transport');
  private readonly play = button('play');
  private readonly back = button('step-back');
  private readonly forward = button('step-forward');
  private readonly loop = button('loop');
  private readonly speed = byId<HTMLSelectElement>('speed');
  private readonly elapsed = byId('elapsed');
  private readonly length = byId('length');
  private readonly frameNumber = byId('frame-number');
  private readonly speedChanged = changeDetector();
  private readonly timeline: Timeline;

  constructor(private readonly session: Session) {
    this.timeline = new Timeline(session);
    this.play.onclick = () => session.transport.togglePlay();
    this.back.onclick = () => session.transport.step(-1);
    this.forward.onclick = () => session.transport.step(1);
    this.loop.onclick = () => session.transport.steer({ loop: !session.feed.playback?.loop });
    this.speed.onchange = () => session.transport.steer({ speed: Number(this.speed.value) });
  }

  update(): void {
    const { feed, transport } = this.session;
    const { playback } = feed;
    // It is there before the first frame, so that the picture does not change its size.
    setShown(this.bar, feed.take !== '' && feed.connection.state !== 'refused');
    if (this.bar.hidden) return;
    for (const control of [this.play, this.back, this.forward, this.loop, this.speed]) {
      setEnabled(control, transport.steerable);
    }
    setAttribute(this.play, 'aria-label', playback?.paused === false ? 'Pause' : 'Play');
    setPressed(this.loop, playback?.loop ?? false);
    const speed = playback?.speed ?? 1;
    if (this.speedChanged(speed)) {
      const speeds = [...new Set([...SPEEDS, speed])].sort((a, b) => a - b);
      const optionFor = (each: number) =>
        new Option(`${each}×`, String(each), false, each === speed);
      this.speed.replaceChildren(...speeds.map(optionFor));
    }
    const frames = playback?.frames ?? 0;
    const rate = playback?.rate || 1;
    this.timeline.update(frames, rate);
    setText(this.elapsed, duration(transport.frame / rate, 1));
    setText(this.length, ` / ${duration(frames / rate, 1)}`);
    setText(this.frameNumber, `Frame ${transport.frame}`);
  }
}
