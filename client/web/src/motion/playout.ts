// A jitter buffer: frames go in as they come, and are read at an even pace a little later.

/** The two items round an instant, and how far it is from the first to the second. */
export interface Between<Item> {
  from: Item;
  to: Item;
  mix: number;
}

interface Entry<Item> {
  item: Item;
  /** On the stream's own time line, which begins anywhere. */
  timeS: number;
  blends: boolean;
}

const MEMORY_S = 6;
const MARGIN_S = 0.01;
// What comes later than this is a stall, which a buffer should not try to hide.
const MOST_JITTER_S = 0.4;
// The share by which the pace may change to reach the right delay.
const SLEW = 0.08;
const LONGEST_BLEND_S = 0.25;
const LONGEST_INTERVAL_S = 1;
const MOST_ENTRIES = 256;
// A page that draws nothing for this long is busy, or hidden.
const BUSY_S = 0.15;

/** The extremes of arrival time less stream time, over the last few seconds. */
class Transit {
  private seconds: { second: number; least: number; most: number }[] = [];
  least = 0;
  most = 0;

  /** A frame that was `heldUp` by the page itself says nothing of how late the line can be. */
  add(nowS: number, transitS: number, heldUp: boolean): void {
    const second = Math.floor(nowS);
    this.seconds = this.seconds.filter((each) => each.second > second - MEMORY_S);
    let newest = this.seconds.at(-1);
    if (newest?.second !== second) {
      this.seconds.push((newest = { second, least: transitS, most: -Infinity }));
    }
    newest.least = Math.min(newest.least, transitS);
    if (!heldUp) newest.most = Math.max(newest.most, transitS);
    this.least = Math.min(...this.seconds.map((each) => each.least));
    this.most = Math.min(
      Math.max(this.least, ...this.seconds.map((each) => each.most)),
      this.least + MOST_JITTER_S,
    );
  }
}

export class Playout<Item> {
  private entries: Entry<Item>[] = [];
  private readonly transit = new Transit();
  private intervalS = 0;
  /** The clock's time less the stream's time that is being shown. */
  private lagS = 0;
  private readS = 0;
  /** When the page last came back from being busy. */
  private busyS = -Infinity;

  /** How much later than the promptest frames the tardiest have lately come. */
  get jitterS(): number {
    return this.transit.most - this.transit.least;
  }

  /** `stepS` is the stream's time since the item before; without one there is a cut. */
  push(item: Item, nowS: number, stepS?: number): void {
    const last = this.entries.at(-1);
    let timeS = nowS - this.transit.most;
    let blends = false;
    if (last && stepS !== undefined) {
      timeS = last.timeS + stepS;
      const shortStepS = Math.min(stepS, LONGEST_INTERVAL_S);
      this.intervalS ||= shortStepS;
      blends = stepS < Math.max(LONGEST_BLEND_S, 3 * this.intervalS);
      this.intervalS += 0.1 * (shortStepS - this.intervalS);
    } else if (last) {
      timeS = Math.max(timeS, last.timeS + this.intervalS);
    }
    const heldUp = nowS - this.readS > BUSY_S || nowS - this.busyS < BUSY_S;
    this.transit.add(nowS, nowS - timeS, heldUp);
    this.entries.push({ item, timeS, blends });
    if (this.entries.length > MOST_ENTRIES) this.entries.shift();
    if (!last) this.lagS = this.wantedLagS();
  }

  /** Forgets what waits, so that the next item is shown at once. */
  flush(): void {
    this.entries = [];
  }

  read(nowS: number): Between<Item> | undefined {
    const elapsedS = Math.max(nowS - this.readS, 0);
    this.readS = nowS;
    if (elapsedS > BUSY_S) this.busyS = nowS;
    const newest = this.entries.at(-1);
    if (!newest) return undefined;
    const excessS = this.lagS - this.wantedLagS();
    const reachS = SLEW * elapsedS;
    // After a stall, the present matters more than what was missed.
    this.lagS -= excessS > MOST_JITTER_S ? excessS : Math.max(Math.min(excessS, reachS), -reachS);
    // With nothing to show, time waits, and goes on from there when frames come.
    this.lagS = Math.max(this.lagS, nowS - newest.timeS);

    const timeS = nowS - this.lagS;
    while (this.entries[1] && this.entries[1].timeS <= timeS + 1e-9) this.entries.shift();
    const [from = newest, to] = this.entries;
    if (!to?.blends) return { from: from.item, to: from.item, mix: 0 };
    const mix = Math.max((timeS - from.timeS) / (to.timeS - from.timeS), 0);
    return { from: from.item, to: to.item, mix };
  }

  private wantedLagS(): number {
    return this.transit.most + this.intervalS + MARGIN_S;
  }
}
