// The panel beside the picture, and its two tabs.
import type { Session } from '../session';
import { button, byId, setAttribute, setPressed, setShown } from './dom';

const hasRoomBeside = () => matchMedia('(min-width: 1000px)').matches;

export class Panel {
  private readonly panel = byId('panel');
  private readonly toggle = button('panel-toggle');
  /** Until the user chooses, it is open where there is room and something to list. */
  private chosenOpen: boolean | undefined;
  private roomy = hasRoomBeside();

  constructor(private readonly session: Session) {
    this.toggle.onclick = () => (this.chosenOpen = Boolean(this.panel.hidden));
    button('takes-tab').onclick = () => this.turnTo('takes');
    button('notes-tab').onclick = () => this.turnTo('notes');
    addEventListener('resize', () => (this.roomy = hasRoomBeside()));
    this.turnTo('takes');
  }

  openAt(page: 'takes' | 'notes'): void {
    this.chosenOpen = true;
    this.turnTo(page);
    this.update();
  }

  update(): void {
    const open = this.chosenOpen ?? (this.roomy && Boolean(this.session.library.takes?.length));
    setShown(this.panel, open);
    setPressed(this.toggle, open);
  }

  private turnTo(page: 'takes' | 'notes'): void {
    for (const each of ['takes', 'notes']) {
      setAttribute(byId(`${each}-tab`), 'aria-selected', each === page);
      setShown(byId(`${each}-page`), each === page);
    }
  }
}
