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

/** What the sharer has ticked. */
interface Choice {
  characters: string[];
  review: boolean;
  allTakes: boolean;
}

function termsOf(source: Source, choice: Choice, expiresUnixS: number): string {
  const takes = choice.allTakes ? 'every take' : 'this whole take';
  const what = {
    live: 'watch the live capture',
    take: 'watch and download this whole take',
    review: `follow the review, and watch and download ${takes}`,
  }[source.kind];
  const extra = choice.characters.length ? ` and ${choice.characters.join(', ')}` : '';
  const notes = choice.review ? ' They can read and leave notes, and circle.' : '';
  const end = new Date(1000 * expiresUnixS).toLocaleString([], {
    dateStyle: 'medium',
    timeStyle: 'short',
  });
  return `Whoever has this link can ${what}, with its own characters${extra}, until ${end}.${notes} It ends sooner if your token is revoked.`;
}

export class Share {
  private readonly open = button('share');
  private readonly dialog = byId<HTMLDialogElement>('share-dialog');
  private readonly terms = byId('share-terms');
  private readonly choice = byId<HTMLFieldSetElement>('share-choice');
  private readonly characters = byId('share-characters');
  private readonly notes = byId<HTMLInputElement>('share-notes');
  private readonly allTakes = byId<HTMLInputElement>('share-all');
  private readonly link = byId<HTMLInputElement>('share-link');
  private readonly copy = button('share-copy');
  private source: Source = { kind: 'live' };
  private take = '';
  /** By what was chosen, as a token can make only so many links. */
  private readonly offers = new Map<string, Offer>();

  constructor(private readonly session: Session) {
    this.open.onclick = () => this.openDialog();
    this.choice.onchange = () => this.offerLink();
    this.copy.onclick = () => this.copyLink();
    this.link.onfocus = () => this.link.select();
  }

  update(): void {
    const { feed, library, uploads } = this.session;
    const isShown = feed.moment && !uploads.playedAs(feed.take);
    setEnabled(this.open, Boolean(library.access && isShown) && !this.choice.disabled);
  }

  private async openDialog(): Promise<void> {
    const { feed, library, transport } = this.session;
    const worn = feed.playback?.character ?? '';
    const start = { frame: transport.frame, paused: true, character: worn };
    const { kind } = feed.source;
    this.take = feed.take;
    this.source = kind === 'take' ? { kind, take: feed.take, start } : { kind };
    this.offers.clear();
    const titles = {
      live: 'The live capture',
      take: `${feed.take} at ${timecodeOf(this.session)}`,
      review: `The shared review of ${feed.take}`,
    };
    setText(byId('share-title'), titles[kind]);
    this.notes.checked = this.allTakes.checked = false;
    setShown(byId('share-notes-choice'), kind !== 'live' && this.session.may('review'));
    setShown(byId('share-all-choice'), kind === 'review' && Boolean(library.access?.allTakes));
    const names = feed.take ? [...new Set([...library.characters, worn])].filter(Boolean) : [];
    const boxFor = (name: string) => {
      const box = make('input', '');
      Object.assign(box, { type: 'checkbox', value: name, checked: name === worn });
      return make('label', 'tick', box, words('', name));
    };
    this.characters.replaceChildren(...names.map(boxFor));
    setShown(byId('share-legend'), names.length > 0);
    setShown(this.choice, kind !== 'live' && Boolean(library.access?.id));
    if (await this.offerLink()) this.dialog.showModal();
  }

  /** Shows a link for what is chosen. False if the server refused to make one. */
  private async offerLink(): Promise<boolean> {
    const boxes = [...this.characters.querySelectorAll('input')];
    const characters = boxes.filter((box) => box.checked).map((box) => box.value);
    const chosen = { characters, review: this.notes.checked, allTakes: this.allTakes.checked };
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

  private async makeOffer(chosen: Choice): Promise<Offer | undefined> {
    let { source } = this;
    if (!this.session.library.access?.id) {
      return { link: linkTo(source, ''), terms: OPEN_SERVER_TERMS };
    }
    if (source.kind === 'take' && !chosen.characters.includes(source.start.character ?? '')) {
      source = { ...source, start: { ...source.start, character: '' } };
    }
    const scope =
      source.kind === 'live' ? { live: true } : { takes: chosen.allTakes ? [] : [this.take] };
    const share = { name: 'guest', ...scope, ...chosen, seconds: GUEST_LINK_S };
    const answer = await this.session.command({ share });
    const access = answer?.tokens[0];
    if (!answer || !access) return undefined;
    const terms = termsOf(source, chosen, access.expires_unix_s);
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
