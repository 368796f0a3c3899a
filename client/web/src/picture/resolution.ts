// Trades sharpness for an even pace on a slow device. A picture that stands still is always sharp.

const SLOW_S = 1 / 24;
const FAST_S = 1 / 50;
const PICTURES_TO_JUDGE = 15;
const LEAST_SHARE = 0.5;
const STEP = 0.8;
// It sharpens only after this many good verdicts in a row, so that it does not go to and fro.
const VERDICTS_TO_SHARPEN = 20;

export class Resolution {
  /** Of the screen's pixels each way, for a moving picture. */
  share: number;
  private intervals: number[] = [];
  private goodVerdicts = 0;

  constructor(expectsSlow: boolean) {
    this.share = expectsSlow ? LEAST_SHARE : 1;
  }

  /** The time from one picture to the next, while they follow each other without a rest. */
  count(intervalS: number): void {
    if (this.intervals.push(intervalS) < PICTURES_TO_JUDGE) return;
    // The median, because compiling a shader or reading a file says nothing of the device.
    const usualS = this.intervals.sort((a, b) => a - b)[PICTURES_TO_JUDGE >> 1] ?? 0;
    this.intervals = [];
    this.goodVerdicts = usualS < FAST_S ? this.goodVerdicts + 1 : 0;
    if (usualS > SLOW_S) this.share = Math.max(this.share * STEP, LEAST_SHARE);
    if (this.goodVerdicts === VERDICTS_TO_SHARPEN) {
      this.share = Math.min(this.share / STEP, 1);
      this.goodVerdicts = 0;
    }
  }
}
