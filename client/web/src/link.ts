// What a link asks to see. Its query is that of /v1/watch, so other clients can open it too.
import type { watch } from './messages';

export type Source =
  { kind: 'live' } | { kind: 'review' } | { kind: 'take'; take: string; start: watch.Steer };

export type Query = Record<string, string>;

const LAST_FRAME = 4e9;

function numberIn(query: URLSearchParams, key: string, allows: (value: number) => boolean) {
  const value = Number(query.get(key) || NaN);
  return allows(value) ? value : undefined;
}

/** A value that the server would refuse is left out, so that a mangled link still opens. */
export function sourceIn(query: URLSearchParams): Source {
  const flag = (key: string) => ['true', '1'].includes(query.get(key) ?? '');
  const take = query.get('take');
  if (flag('review')) return { kind: 'review' };
  if (!take) return { kind: 'live' };
  const start = {
    frame: numberIn(query, 'frame', (frame) => frame >= 0 && frame <= LAST_FRAME),
    speed: numberIn(query, 'speed', (speed) => Math.abs(speed) >= 0.01 && Math.abs(speed) <= 16),
    paused: flag('paused'),
    loop: flag('loop'),
    character: query.get('character') ?? undefined,
  };
  return { kind: 'take', take, start };
}

export function queryOf(source: Source): Query {
  if (source.kind === 'live') return {};
  if (source.kind === 'review') return { review: 'true' };
  const { frame, speed, paused, loop, character } = source.start;
  return {
    take: source.take,
    ...(frame ? { frame: String(frame) } : {}),
    ...(speed && speed !== 1 ? { speed: String(speed) } : {}),
    ...(paused ? { paused: 'true' } : {}),
    ...(loop ? { loop: 'true' } : {}),
    ...(character ? { character } : {}),
  };
}

export function linkTo(source: Source, token: string): string {
  const link = new URL(location.pathname, location.origin);
  link.search = new URLSearchParams({ ...(token ? { token } : {}), ...queryOf(source) }).toString();
  return link.href;
}
