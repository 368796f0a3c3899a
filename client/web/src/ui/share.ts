// A link to what is on the screen, with a new token for that alone.
import { linkTo, type Source } from '../link';
import type { Session } from '../session';
import { button, byId, make, setEnabled, setShown, setText, words } from './dom';
import { timecodeOf } from './header';

const GUEST_LINK_S = 24 * 3600;
const OPEN_SERVER_TERMS = 'This server has no tokens, so the link works on its own machine only.';

interface Offer {
  link: string;
  terms: string;
}

function termsOf(source: Source, characters: string[], expiresUnixS: number): string {
  const what =
    source.kind === 'take' ? 'watch and download this whole take' : 'watch the live capture';
  const extra = characters.length ? ` and ${characters.join(', ')}` : '';
  const end = new Date(1000 * expiresUnixS).toLocaleString([], {
    dateStyle: 'medium',
    timeStyle: 'short',
  });
  return `Whoever has this link can ${what}, with its own characters${extra}, until ${end}. It ends sooner if your token is revoked.`;
}

export class Share {
  private readonly open = button('share');
  private readonly dialog = byId<HTMLDialogElement>('share-dialog');
  private readonly terms = byId('share-terms');
  private readonly choice = byId<HTMLFieldSetElement>('share-choice');
  private readonly characters = byId('share-characters');
  private readonly link = byId<HTMLInputElement>('share-link');
  private readonly copy = button('share-copy');
  private source: Source = { kind: 'live' };
  /** By the characters that were chosen, as a token can make only so many links. */
  private readonly offers = new Map<string, Offer>();

  constructor(private readonly session: Session) {
    this.open.onclick = () => this.openDialog();
    this.characters.onchange = () => this.offerLink();
    this.copy.onclick = () => this.copyLink();
    this.link.onfocus = () => this.link.select();
  }

  update(): void {
    const { feed, library } = this.session;
    setEnabled(this.open, Boolean(library.access && feed.moment) && !this.choice.disabled);
  }

  private async openDialog(): Promise<void> {
    const { feed, library, transport } = this.session;
    const worn = feed.playback?.character ?? '';
    const start = { frame: transport.frame, paused: true, character: worn };
    this.source = feed.take ? { kind: 'take', take: feed.take, start } : { kind: 'live' };
    this.offers.clear();
    const title = feed.take ? `${feed.take} at ${timecodeOf(this.session)}` : 'The live capture';
    setText(byId('share-title'), title);
    const names = feed.take ? [...new Set([...library.characters, worn])].filter(Boolean) : [];
    const boxFor = (name: string) => {
      const box = make('input', '');
      Object.assign(box, { type: 'checkbox', value: name, checked: name === worn });
      return make('label', '', box, words('', name));
    };
    this.characters.replaceChildren(...names.map(boxFor));
    setShown(this.choice, names.length > 0 && Boolean(library.access?.id));
    if (await this.offerLink()) this.dialog.showModal();
  }

  /** Shows a link for what is chosen. False if the server refused to make one. */
  private async offerLink(): Promise<boolean> {
    const boxes = [...this.characters.querySelectorAll('input')];
    const chosen = boxes.filter((box) => box.checked).map((box) => box.value);
    const key = JSON.stringify(chosen);
    const focused = document.activeElement as HTMLElement | null;
    // The link on show must never allow more than the dialog says.
    this.link.value = '';
    this.copy.disabled = this.choice.disabled = true;
    const offer = this.offers.get(key) ?? (await this.makeOffer(chosen));
    this.choice.disabled = false;
    if (!offer) {
      this.dialog.close();
      return false;
    }
    this.offers.set(key, offer);
    this.link.value = offer.link;
    this.copy.disabled = false;
    setText(this.terms, offer.terms);
    setText(this.copy, 'Copy link');
    focused?.focus();
    return true;
  }

  private async makeOffer(characters: string[]): Promise<Offer | undefined> {
    let { source } = this;
    if (!this.session.library.access?.id) {
      return { link: linkTo(source, ''), terms: OPEN_SERVER_TERMS };
    }
    if (source.kind === 'take' && !characters.includes(source.start.character ?? '')) {
      source = { ...source, start: { ...source.start, character: '' } };
    }
    const scope = source.kind === 'take' ? { takes: [source.take] } : { live: true };
    const share = { name: 'guest', ...scope, characters, seconds: GUEST_LINK_S };
    const answer = await this.session.command({ share });
    const access = answer?.tokens[0];
    if (!answer || !access) return undefined;
    const terms = termsOf(source, characters, access.expires_unix_s);
    return { link: linkTo(source, answer.token), terms };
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
