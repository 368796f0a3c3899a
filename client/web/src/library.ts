// What the server has beside the stream: rights, takes, characters, and one take's notes.
import type { Access, Medium, TakeInfo } from './messages';
import type { Server } from './net/server';

// The stream does not tell of new takes.
const POLL_MS = 5000;

/** The old value if nothing differs, so that the page is built again only for a change. */
export function unlessSame<Value>(old: Value, fresh: Value): Value {
  return JSON.stringify(old) === JSON.stringify(fresh) ? old : fresh;
}

export class Library {
  access: Access | undefined;
  /** The newest first. */
  takes: TakeInfo[] | undefined;
  characters: string[] = [];
  private details: TakeInfo | undefined;
  private listed: { take: string; edition: number; media: Medium[] } | undefined;
  private growth: { take: string; seenMs: number } | undefined;
  private busy = false;
  private stale = false;
  private timer = 0;

  constructor(
    private readonly server: Server,
    private readonly shownTake: () => string,
    /** The take that the live page sees being recorded, whose media it does not play. */
    private readonly liveTake: () => string,
  ) {}

  /** The take that is shown, or recorded on the live page, with its remarks. */
  get take(): TakeInfo | undefined {
    return this.details?.name === this.shownTake() ? this.details : undefined;
  }

  /** The sounds and videos of the take that is shown. */
  get media(): Medium[] | undefined {
    return this.listed?.take === this.shownTake() ? this.listed.media : undefined;
  }

  /** The take that is growing, if any. Only the live stream is told outright what is recorded. */
  get recording(): string {
    const { growth } = this;
    const take = this.takes?.find(({ name, finished }) => name === growth?.take && !finished);
    return growth && take && performance.now() - growth.seenMs < 2 * POLL_MS ? take.name : '';
  }

  refresh(): void {
    this.stale = true;
    if (!this.busy) void this.fetchWhileStale();
  }

  private async fetchWhileStale(): Promise<void> {
    clearTimeout(this.timer);
    this.busy = true;
    while (this.stale && !document.hidden) {
      this.stale = false;
      // What fails keeps its last value. It is the stream that tells of a lost server.
      await Promise.allSettled([
        this.fetchAccess(),
        this.fetchTakes(),
        this.fetchShownTake(),
        this.fetchCharacters(),
      ]);
    }
    this.busy = false;
    this.timer = setTimeout(() => this.refresh(), POLL_MS);
  }

  private async fetchAccess(): Promise<void> {
    this.access = unlessSame(this.access, await this.server.access());
  }

  private async fetchTakes(): Promise<void> {
    const takes = await this.server.takes();
    takes.sort((a, b) => b.startedUnixS - a.startedUnixS);
    for (const { name, frames } of takes.filter(({ finished }) => !finished)) {
      const grew = this.takes?.some((before) => before.name === name && before.frames < frames);
      if (grew) this.growth = { take: name, seenMs: performance.now() };
    }
    this.takes = unlessSame(this.takes, takes);
  }

  private async fetchShownTake(): Promise<void> {
    const name = this.shownTake();
    if (!name) return;
    const details = await this.server.take(name);
    this.details = unlessSame(this.details, details);
    const edition = details.mediaEdition;
    const isKnown = this.listed?.take === name && this.listed.edition === edition;
    if (isKnown || name === this.liveTake()) return;
    this.listed = { take: name, edition, media: edition ? await this.server.media(name) : [] };
  }

  private async fetchCharacters(): Promise<void> {
    this.characters = unlessSame(this.characters, await this.server.characters());
  }
}
