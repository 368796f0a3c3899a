// The page's state: which source it shows, and the means to steer it.
import { Feed } from './feed';
import { Library } from './library';
import { linkTo, type Source, sourceIn } from './link';
import type { Command, DeepPartial, TakeInfo } from './messages';
import { reasonOf, Server } from './net/server';
import { may } from './rights';
import { Transport } from './transport';
import { Uploads } from './uploads';

const pageQuery = () => new URLSearchParams(location.search);

export class Session {
  readonly server = new Server(pageQuery().get('token') ?? '');
  readonly library = new Library(
    this.server,
    () => this.notedTake,
    () => (this.feed.source.kind === 'live' ? this.recording : ''),
  );
  readonly uploads: Uploads;
  showsMarkers = false;
  feed: Feed;
  transport: Transport;

  constructor(private readonly complain: (text: string) => void) {
    this.uploads = new Uploads(this.server, complain);
    [this.feed, this.transport] = this.tuneTo(sourceIn(pageQuery()));
    this.library.refresh();
    addEventListener('popstate', () => this.switchTo(sourceIn(pageQuery())));
    document.addEventListener('visibilitychange', () => {
      this.feed.askFor();
      this.library.refresh();
    });
  }

  /** The name of the take that is being recorded; empty if none is known to be. */
  get recording(): string {
    const { connection, source, status } = this.feed;
    if (connection.state !== 'open') return '';
    return source.kind === 'live' ? (status?.recording ?? '') : this.library.recording;
  }

  /** The take that notes go on. An upload is not kept, and has none. */
  get reviewedTake(): TakeInfo | undefined {
    return this.uploads.playedAs(this.feed.take) ? undefined : this.library.take;
  }

  private get notedTake(): string {
    return this.feed.source.kind === 'live' ? this.recording : this.feed.take;
  }

  may(right: 'review' | 'operate'): boolean {
    return may(this.library.access, right);
  }

  /** As following a link would, without loading the page again. */
  open(source: Source): void {
    history.pushState(null, '', linkTo(source, this.server.token));
    this.switchTo(source);
  }

  /** Pauses there, and opens the take first if it is another. */
  showFrame(take: string, frame: number): void {
    if (take === this.feed.take) this.transport.showFrame(frame);
    else this.open({ kind: 'take', take, start: { frame, paused: true } });
  }

  /** The server's answer; none if it refused, which the user is told. */
  async command(command: DeepPartial<Command>) {
    try {
      const answer = await this.server.command(command);
      this.library.refresh();
      return answer;
    } catch (error) {
      this.complain(reasonOf(error));
      return undefined;
    }
  }

  toggleMarkers(): void {
    this.showsMarkers = !this.showsMarkers;
    this.feed.askFor(this.showsMarkers);
  }

  private switchTo(source: Source): void {
    this.feed.close();
    [this.feed, this.transport] = this.tuneTo(source);
    this.library.refresh();
  }

  private tuneTo(source: Source): [Feed, Transport] {
    const feed = new Feed(this.server, source, this.showsMarkers, () => this.library.refresh());
    return [feed, new Transport(this.server, feed, () => this.may('operate'), this.complain)];
  }
}
