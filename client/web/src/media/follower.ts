// Keeps a sound or a video in step with the take that is shown.
import type { Medium } from '../messages';

// Less than this is made up by playing a little faster or slower, which does not stutter.
const SEEK_BEYOND_S = 0.15;
const CATCH_UP_S = 0.4;
const MOST_CHANGE_OF_SPEED = 0.2;
const NEAR_ENOUGH_S = 0.004;
const SLOWEST_SPEED = 0.25;
const FASTEST_SPEED = 4;
// A video shows the last picture before its time, and the nearest is wanted.
const HALF_A_PICTURE_S = 1 / 60;

export class Follower {
  /** The browser plays no sound until the user has done something on the page. */
  blocked = false;
  /** The take is at a time that the file has nothing of. */
  outside = false;
  private medium: Medium | undefined;

  constructor(readonly element: HTMLMediaElement) {}

  load(medium: Medium | undefined, url: string): void {
    if (medium === this.medium) return;
    this.medium = medium;
    if (medium) this.element.src = url;
    else this.element.removeAttribute('src');
    this.element.load();
  }

  /** `speed` is 0 while the take stands still. */
  follow(takeS: number, speed: number): void {
    const { element, medium } = this;
    if (!medium) return;
    const fileS = (takeS - medium.startS) / medium.pace;
    this.outside = fileS < -0.1 || fileS > medium.seconds + 0.1;
    if (element.readyState < element.HAVE_METADATA || element.seeking) return;
    const wantedS = Math.max(fileS + (medium.isVideo ? HALF_A_PICTURE_S : 0), 0);
    const behindS = Math.min(wantedS, element.duration) - element.currentTime;
    const isWithin = fileS >= 0 && wantedS < element.duration;
    if (!isWithin || speed < SLOWEST_SPEED || speed > FASTEST_SPEED || this.blocked) {
      element.pause();
      if (Math.abs(behindS) > NEAR_ENOUGH_S) element.currentTime = wantedS;
    } else if (Math.abs(behindS) > SEEK_BEYOND_S * speed) {
      element.currentTime = wantedS;
    } else {
      const change = Math.abs(behindS) < NEAR_ENOUGH_S ? 0 : behindS / speed / CATCH_UP_S;
      const limited = Math.max(Math.min(change, MOST_CHANGE_OF_SPEED), -MOST_CHANGE_OF_SPEED);
      // In steps, as each new speed costs the browser a little work.
      const rate = (speed * Math.round(100 * (1 + limited))) / 100;
      if (element.playbackRate !== rate) element.playbackRate = rate;
      if (element.paused) this.play();
    }
  }

  private play(): void {
    this.element.play().catch((error: unknown) => {
      this.blocked = error instanceof DOMException && error.name === 'NotAllowedError';
    });
  }
}
