import type { Session } from '../session';
import { button } from './dom';

const TAKES_TEXT = 'textarea, select, dialog *, input:not([type=range])';

export function listenForKeys(session: Session, writeNote: () => void): void {
  const press = (id: string) => () => button(id).click();
  const stride = ({ shiftKey }: KeyboardEvent) =>
    shiftKey ? (session.feed.playback?.rate ?? 1) : 1;
  const actions = new Map<string, (event: KeyboardEvent) => void>([
    [' ', () => session.transport.togglePlay()],
    ['arrowleft', (event) => session.transport.step(-stride(event))],
    ['arrowright', (event) => session.transport.step(stride(event))],
    ['home', () => session.transport.showFrame(0)],
    ['end', () => session.transport.showFrame(Infinity)],
    ['l', press('loop')],
    ['f', press('follow')],
    ['c', press('shot')],
    ['m', press('markers')],
    ['r', press('reset')],
    ['t', press('panel-toggle')],
    ['n', writeNote],
  ]);
  // A button that was clicked lets go of the keyboard, so that Space plays and does not press it.
  addEventListener('click', ({ detail, target }) => {
    if (detail > 0 && target instanceof Element) target.closest('button')?.blur();
  });
  addEventListener('keydown', (event) => {
    const action = actions.get(event.key.toLowerCase());
    const target = event.target as Element;
    if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
    if (target.matches(TAKES_TEXT) || (event.key === ' ' && target.matches('button'))) return;
    event.preventDefault();
    action(event);
  });
}
