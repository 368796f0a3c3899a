import type { watch } from './messages';

const twoDigits = (value: number) => String(Math.floor(value)).padStart(2, '0');

/** HH:MM:SS:FF, so many seconds after `start`, as the server writes it. */
export function timecodeAfter(start: watch.Timecode, seconds: number): string {
  const perSecond = Math.round(start.rate);
  const dropped = start.dropFrame ? Math.floor(perSecond / 15) : 0;
  const perMinute = 60 * perSecond - dropped;
  const perTenMinutes = 10 * perMinute + dropped;
  const elapsed = seconds * start.rate * (1 + 1e-6 * start.driftPpm);
  const frame = Math.floor(start.frames + elapsed + 1e-6) % (144 * perTenMinutes);
  const minutesSinceTenth = Math.floor(Math.max((frame % perTenMinutes) - dropped, 0) / perMinute);
  const number = frame + dropped * (9 * Math.floor(frame / perTenMinutes) + minutesSinceTenth);
  const whole = number / perSecond;
  const clock = [whole / 3600, (whole / 60) % 60, whole % 60].map(twoDigits).join(':');
  return `${clock}${start.dropFrame ? ';' : ':'}${twoDigits(number % perSecond)}`;
}

/** M:SS, with that many decimals. */
export function duration(seconds: number, decimals = 0): string {
  const unit = 10 ** decimals;
  const rounded = Math.round(seconds * unit) / unit;
  const rest = (rounded % 60).toFixed(decimals);
  return `${Math.floor(rounded / 60)}:${rounded % 60 < 10 ? '0' : ''}${rest}`;
}
