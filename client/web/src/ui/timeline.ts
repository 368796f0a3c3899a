// The scrubber, with a ruler, a pin for each remark and a red stretch for frames that were lost.
import type { TakeInfo } from '../messages';
import type { Session } from '../session';
import { duration } from '../timecode';
import { byId, changeDetector, make, setAttribute, setEnabled, setTone } from './dom';
import { toneOf } from './notes';

const TICKS_S = [0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 1800, 3600];
const LEAST_TICK_PIXELS = 70;

export class Timeline {
  private readonly scrubber = byId<HTMLInputElement>('scrubber');
  private readonly pins = byId('pins');
  private readonly ruler = byId('ruler');
  private readonly scaleChanged = changeDetector();
  private readonly pinsChanged = changeDetector();
  private readonly frameChanged = changeDetector();
  private widthPx = 0;
  private held = false;

  constructor(private readonly session: Session) {
    const { scrubber } = this;
    let resumes = false;
    scrubber.oninput = () => session.transport.showFrame(scrubber.valueAsNumber);
    scrubber.onpointerdown = () => {
      this.held = !scrubber.disabled;
      resumes = this.held && session.feed.playback?.paused === false;
    };
    const letGo = () => {
      if (this.held && resumes) session.transport.steer({ paused: false });
      this.held = false;
    };
    addEventListener('pointerup', letGo);
    addEventListener('pointercancel', letGo);
    new ResizeObserver(() => (this.widthPx = this.ruler.clientWidth)).observe(this.ruler);
  }

  update(frames: number, rate: number): void {
    const { transport, library } = this.session;
    const { frame } = transport;
    const last = Math.max(frames - 1, 1);
    setEnabled(this.scrubber, transport.steerable);
    setAttribute(this.scrubber, 'max', String(last));
    if (this.frameChanged(frame, last, this.held)) {
      if (!this.held) this.scrubber.valueAsNumber = frame;
      this.scrubber.style.setProperty('--played', `${(100 * frame) / last}%`);
    }
    if (this.scaleChanged(last, rate, this.widthPx)) this.drawRuler(frames > 1 ? last / rate : 0);
    if (this.pinsChanged(last, library.take)) this.drawPins(library.take, last);
  }

  private drawRuler(lengthS: number): void {
    const pixelsPerS = this.widthPx / (lengthS || 1);
    const tickS = TICKS_S.find((seconds) => seconds * pixelsPerS >= LEAST_TICK_PIXELS) ?? lengthS;
    this.ruler.replaceChildren();
    for (let atS = 0; (lengthS - atS) * pixelsPerS > LEAST_TICK_PIXELS / 2; atS += tickS) {
      const tick = this.ruler.appendChild(make('span', '', duration(atS, tickS < 1 ? 1 : 0)));
      tick.style.left = `${(100 * atS) / lengthS}%`;
    }
  }

  private drawPins(take: TakeInfo | undefined, lastFrame: number): void {
    const percent = (frames: number) => `${100 * Math.min(frames / lastFrame, 1)}%`;
    this.pins.replaceChildren();
    for (const { first, last } of take?.losses ?? []) {
      const loss = this.pins.appendChild(make('span', 'loss'));
      loss.style.left = percent(first);
      loss.style.width = percent(Math.min(last + 1, lastFrame) - first);
    }
    for (const remark of take?.remarks ?? []) {
      const pin = this.pins.appendChild(make('button', ''));
      pin.title = `${remark.timecode} ${remark.text || remark.kind}`;
      pin.tabIndex = -1;
      pin.style.left = percent(remark.frame);
      pin.onclick = () => this.session.transport.showFrame(remark.frame);
      setTone(pin, toneOf(remark));
    }
  }
}
