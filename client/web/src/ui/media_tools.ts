// A take's sound and reference video: which are chosen, and playing them.
import { Follower } from '../media/follower';
import { drawWaveform } from '../media/waveform';
import type { Medium } from '../messages';
import type { Picture } from '../picture/picture';
import type { Session } from '../session';
import { byId, changeDetector, setShown, setTone } from './dom';

// A medium's name has no blank.
const THROUGH = 'through ';
const OFF = ' ';

export class MediaTools {
  private readonly video = byId<HTMLVideoElement>('reference');
  private readonly seen = new Follower(this.video);
  private readonly heard = new Follower(byId<HTMLAudioElement>('sound'));
  private readonly soundChoice = byId<HTMLSelectElement>('sound-choice');
  private readonly videoChoice = byId<HTMLSelectElement>('video-choice');
  private readonly waveform = byId<HTMLCanvasElement>('waveform');
  private readonly listChanged = changeDetector();
  private readonly waveChanged = changeDetector();
  private waveWidthPx = 0;

  constructor(
    private readonly session: Session,
    private readonly picture: Picture | undefined,
  ) {
    for (const kind of ['pointerup', 'keyup']) {
      addEventListener(kind, () => (this.heard.blocked = false));
    }
    new ResizeObserver(() => (this.waveWidthPx = this.waveform.clientWidth)).observe(this.waveform);
  }

  update(): void {
    const { feed, library, server } = this.session;
    const media = feed.take ? library.media : undefined;
    if (this.listChanged(media)) this.offer(media ?? []);
    const through = this.videoChoice.value.startsWith(THROUGH);
    const named = (name: string) => media?.find((medium) => medium.name === name);
    const sound = named(this.soundChoice.value);
    const video = named(this.videoChoice.value.replace(THROUGH, ''));
    this.heard.load(sound, sound ? server.mediumUrl(feed.take, sound) : '');
    this.seen.load(video, video ? server.mediumUrl(feed.take, video) : '');

    const { playback, moment } = feed;
    const speed = !playback || playback.paused || feed.stalled ? 0 : playback.speed;
    const from = moment?.from.frame.index ?? 0;
    const frame = from + (moment?.mix ?? 0) * ((moment?.to.frame.index ?? 0) - from);
    const takeS = frame / (playback?.rate || 1) - (moment?.from.scene.smoothingDelayS ?? 0);
    for (const follower of [this.heard, this.seen]) follower.follow(takeS, speed);

    setTone(byId('sound-tool'), this.heard.blocked ? 'warning' : 'quiet');
    setShown(this.video, video !== undefined && !through && !this.seen.outside);
    this.picture?.lookThrough(through ? video : undefined, this.video, !this.seen.outside);
    const drawn = sound ?? media?.find(({ isVideo }) => !isVideo);
    const lengthS = playback?.rate ? (playback.frames - 1) / playback.rate : 0;
    setShown(this.waveform, drawn !== undefined);
    if (this.waveChanged(drawn, lengthS, this.waveWidthPx) && drawn) {
      drawWaveform(this.waveform, drawn, lengthS);
    }
  }

  private offer(media: Medium[]): void {
    const fill = (select: HTMLSelectElement, options: [string, string][], off: string) => {
      const before = select.value;
      const all: [string, string][] = options.length > 0 ? [...options, [off, OFF]] : [];
      select.replaceChildren(...all.map(([text, value]) => new Option(text, value)));
      if (all.some(([, value]) => value === before)) select.value = before;
      if (select.parentElement) setShown(select.parentElement, options.length > 0);
    };
    const sounds = media.filter(({ isVideo }) => !isVideo);
    fill(
      this.soundChoice,
      sounds.map(({ name }) => [name, name]),
      'No sound',
    );
    const ways = ({ name, camera }: Medium): [string, string][] =>
      camera && this.picture
        ? [
            [name, name],
            [`Through ${name}`, THROUGH + name],
          ]
        : [[name, name]];
    fill(this.videoChoice, media.filter(({ isVideo }) => isVideo).flatMap(ways), 'No video');
  }
}
