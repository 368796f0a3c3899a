// The panel beside the picture, and its tabs.
import type { Session } from '../session';
import { button, byId, setAttribute, setPressed, setShown } from './dom';

const PAGES = ['takes', 'notes', 'uploads'] as const;
type Page = (typeof PAGES)[number];

const hasRoomBeside = () => matchMedia('(min-width: 1000px)').matches;

export class Panel {
  private readonly panel = byId('panel');
  private readonly toggle = button('panel-toggle');
  /** Until the user chooses, it is open where there is room and something to list. */
  private chosenOpen: boolean | undefined;
  private roomy = hasRoomBeside();

  constructor(private readonly session: Session) {
    this.toggle.onclick = () => (this.chosenOpen = Boolean(this.panel.hidden));
    for (const page of PAGES) button(`${page}-tab`).onclick = () => this.openAt(page);
    addEventListener('resize', () => (this.roomy = hasRoomBeside()));
    this.turnTo('takes');
  }

  openAt(page: Page): void {
    this.chosenOpen = true;
    this.turnTo(page);
    this.update();
  }

  update(): void {
    const { library, uploads } = this.session;
    const hasItems = Boolean(library.takes?.length || uploads.list?.uploads.length);
    const open = this.chosenOpen ?? (this.roomy && hasItems);
    setShown(button('uploads-tab'), uploads.list !== undefined);
    setShown(this.panel, open);
    setPressed(this.toggle, open);
  }

  private turnTo(page: Page): void {
    for (const each of PAGES) {
      setAttribute(byId(`${each}-tab`), 'aria-selected', each === page);
      setShown(byId(`${each}-page`), each === page);
    }
  }
}
