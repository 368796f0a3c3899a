import type { Session } from '../session';
import { button } from './dom';

const TAKES_TEXT = 'textarea, dialog *, input:not([type=range], [type=checkbox], [type=file])';
const TAKES_SPACE = 'button, summary, input:not([type=range])';
// A menu keeps its other keys, for those who have no mouse.
const STEPS = ['ArrowLeft', 'ArrowRight'];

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
  // A button or a menu that was clicked lets go of the keyboard, so that Space plays and does not press it.
  addEventListener('click', ({ detail, target }) => {
    if (detail > 0 && target instanceof Element) target.closest('button')?.blur();
  });
  let pointed: EventTarget | null = null;
  addEventListener('pointerdown', ({ target }) => (pointed = target));
  addEventListener('change', ({ target }) => {
    if (target === pointed && target instanceof HTMLSelectElement) target.blur();
  });
  addEventListener('keydown', (event) => {
    pointed = null;
    const action = actions.get(event.key.toLowerCase());
    const target = event.target as Element;
    if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
    if (target.matches(TAKES_TEXT) || (event.key === ' ' && target.matches(TAKES_SPACE))) return;
    if (target.matches('select') && !STEPS.includes(event.key)) return;
    event.preventDefault();
    action(event);
  });
}
