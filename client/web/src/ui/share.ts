// A link to what is on the screen.
import { linkTo, type Source } from '../link';
import type { Session } from '../session';
import { button, byId, setEnabled, setText } from './dom';
import { timecodeOf } from './header';

const GUEST_LINK_S = 24 * 3600;
const OPEN_SERVER_TERMS = 'This server has no tokens, so the link works on its own machine only.';
const LASTING_TOKEN_TERMS =
  'Your token never expires, so it is left out. Whoever opens the link adds their own, as token=…';

export class Share {
  private readonly open = button('share');
  private readonly dialog = byId<HTMLDialogElement>('share-dialog');
  private readonly link = byId<HTMLInputElement>('share-link');
  private readonly copy = button('share-copy');

  constructor(private readonly session: Session) {
    this.open.onclick = () => this.offerLink();
    this.copy.onclick = () => this.copyLink();
    this.link.onfocus = () => this.link.select();
  }

  update(): void {
    const { feed, library } = this.session;
    setEnabled(this.open, Boolean(library.access && feed.moment));
  }

  private async offerLink(): Promise<void> {
    const { feed, transport } = this.session;
    const start = { frame: transport.frame, paused: true, character: feed.playback?.character };
    const source: Source = feed.take ? { kind: 'take', take: feed.take, start } : { kind: 'live' };
    const title = feed.take ? `${feed.take} at ${timecodeOf(this.session)}` : 'The live stage';
    const pass = await this.passFor(feed.take);
    if (!pass) return;
    setText(byId('share-title'), title);
    setText(byId('share-terms'), pass.terms);
    setText(this.copy, 'Copy link');
    this.link.value = linkTo(source, pass.token);
    this.dialog.showModal();
  }

  /** The token for a guest, and what to say of it. */
  private async passFor(take: string): Promise<{ token: string; terms: string } | undefined> {
    const { library, server } = this.session;
    if (!library.access?.id) return { token: '', terms: OPEN_SERVER_TERMS };
    if (this.session.may('operate')) return this.newPassFor(take);
    // It may be an operator's after all: a gateway does not tell of that right.
    if (!library.access.expiresUnixS) return { token: '', terms: LASTING_TOKEN_TERMS };
    const end = new Date(1000 * library.access.expiresUnixS).toLocaleString();
    const terms = `It carries your token. Whoever has it can do all that the token allows, until ${end}.`;
    return { token: server.token, terms };
  }

  private async newPassFor(take: string) {
    const share = { name: 'guest', live: !take, takes: take ? [take] : [], seconds: GUEST_LINK_S };
    const token = (await this.session.command({ share }))?.token;
    const terms = `Whoever has this link can watch ${take ? 'this take' : 'the stage'} for a day.`;
    return token ? { token, terms } : undefined;
  }

  private async copyLink(): Promise<void> {
    this.link.select();
    try {
      await navigator.clipboard.writeText(this.link.value);
      setText(this.copy, 'Copied');
    } catch {
      // A page without TLS has no clipboard but the old one.
      setText(this.copy, document.execCommand('copy') ? 'Copied' : 'Copy it by hand');
    }
  }
}
