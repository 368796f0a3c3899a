// What a token allows, so that the page offers nothing that the server would refuse.
import type { Source } from './link';
import type { Access } from './messages';

export function may(access: Access | undefined, right: 'watch' | 'review' | 'operate'): boolean {
  return access?.rights.includes(right) ?? false;
}

/** Why this token cannot show that source, if it cannot. */
export function objectionTo(source: Source, access: Access): string | undefined {
  if (!may(access, 'watch')) return 'The token lacks the right to watch.';
  if (source.kind === 'live' && !access.live) return 'The link is not for the live capture.';
  const takes = [...access.takes, ...access.takesSharedAs];
  if (source.kind === 'take' && !access.allTakes && !takes.includes(source.take)) {
    return 'The link is not for this take.';
  }
  return undefined;
}
