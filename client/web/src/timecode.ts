import type { TakeInfo } from './messages';

const twoDigits = (value: number) => String(Math.floor(value)).padStart(2, '0');

/** HH:MM:SS:FF, where FF counts as it does in a take of that rate. */
export function timecode(timeOfDayS: number, streamRate: number): string {
  const rate = [30, 25, 24].find((each) => Math.round(streamRate) % each === 0) ?? 30;
  const count = Math.floor(timeOfDayS * rate);
  const seconds = count / rate;
  return [(seconds / 3600) % 24, (seconds / 60) % 60, seconds % 60, count % rate]
    .map(twoDigits)
    .join(':');
}

/** The same as the server writes beside a note on that frame. */
export function timecodeInTake(take: TakeInfo, frame: number): string {
  const [hours = 0, minutes = 0, seconds = 0] = take.timecode.split(':').map(Number);
  const clockS = 3600 * hours + 60 * minutes + seconds;
  // The start's fraction of a second is finer than its FF. A solved file counts from 0.
  const startS = take.timecode === '00:00:00:00' ? 0 : clockS + (take.startedUnixS % 1);
  return timecode(startS + frame / take.rate, take.rate);
}

/** M:SS, with that many decimals. */
export function duration(seconds: number, decimals = 0): string {
  const unit = 10 ** decimals;
  const rounded = Math.round(seconds * unit) / unit;
  const rest = (rounded % 60).toFixed(decimals);
  return `${Math.floor(rounded / 60)}:${rounded % 60 < 10 ? '0' : ''}${rest}`;
}
