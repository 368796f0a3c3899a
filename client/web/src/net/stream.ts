// The WebSocket of /v1/watch, opened again for as long as there is hope.
import { queryOf, type Query, type Source } from '../link';
import { type Update, ViewerMessage } from '../messages';
import { objectionTo } from '../rights';
import { decodeUpdate } from './decode_update';
import { reasonOf, type Server, ServerError } from './server';

export type Connection =
  { state: 'connecting' | 'open' } | { state: 'lost' | 'refused'; reason: string };

export interface StreamListener {
  /** Asked at each attempt, so that a take goes on from where it was. */
  wishes(): { source: Source; query: Query };
  onOpen(): void;
  onUpdate(update: Update): void;
}

// A server that lives is never silent for more than 10 s.
const LONGEST_SILENCE_MS = 12_000;
const FIRST_RETRY_MS = 250;
const LONGEST_RETRY_MS = 3000;

export class Stream {
  connection: Connection = { state: 'connecting' };
  private socket: WebSocket | undefined;
  private timer = 0;
  private failures = 0;
  private closed = false;

  constructor(
    private readonly server: Server,
    private readonly listener: StreamListener,
  ) {
    this.connect();
  }

  /** What is sent while the stream is down is dropped: the next attempt's wishes have it. */
  send(message: ViewerMessage): void {
    if (this.socket?.readyState !== WebSocket.OPEN) return;
    this.socket.send(ViewerMessage.encode(message).finish());
  }

  close(): void {
    this.closed = true;
    this.hangUp();
  }

  private connect(): void {
    const { source, query } = this.listener.wishes();
    const url = this.server.url('v1/watch', { ...queryOf(source), ...query });
    url.protocol = url.protocol.replace('http', 'ws');
    const socket = (this.socket = new WebSocket(url));
    socket.binaryType = 'arraybuffer';
    socket.onopen = () => {
      this.connection = { state: 'open' };
      this.listener.onOpen();
    };
    socket.onmessage = ({ data }) => this.receive(data as ArrayBuffer);
    socket.onclose = ({ reason }) => void this.recover(reason);
    this.awaitMessage();
  }

  private receive(bytes: ArrayBuffer): void {
    let update: Update;
    try {
      update = decodeUpdate(new Uint8Array(bytes));
    } catch {
      void this.recover('The server sent a message that cannot be read.');
      return;
    }
    this.failures = 0;
    this.awaitMessage();
    this.listener.onUpdate(update);
  }

  private awaitMessage(): void {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => void this.recover('The server fell silent.'), LONGEST_SILENCE_MS);
  }

  private hangUp(): void {
    clearTimeout(this.timer);
    if (!this.socket) return;
    this.socket.onopen = this.socket.onmessage = this.socket.onclose = null;
    this.socket.close();
    this.socket = undefined;
  }

  private async recover(reason: string): Promise<void> {
    const wasOpen = this.connection.state === 'open';
    this.hangUp();
    if (wasOpen) this.connection = { state: 'lost', reason: reason || 'The connection broke.' };
    const verdict = await this.diagnose(
      reason ||
        (wasOpen
          ? 'The connection broke.'
          : 'The server answers, but WebSockets do not get through.'),
    );
    if (this.closed) return;
    this.connection = verdict;
    if (verdict.state === 'refused') return;
    // At random, so that an audience does not come back all at once.
    const pauseMs = Math.min(FIRST_RETRY_MS * 2 ** this.failures++, LONGEST_RETRY_MS);
    this.timer = setTimeout(() => this.connect(), pauseMs * (0.5 + Math.random() / 2));
  }

  // A browser does not say why a WebSocket was refused, but a plain request gets the same answer.
  private async diagnose(otherwise: string): Promise<Connection> {
    try {
      const access = await this.server.access();
      const objection = objectionTo(this.listener.wishes().source, access);
      return objection
        ? { state: 'refused', reason: objection }
        : { state: 'lost', reason: otherwise };
    } catch (error) {
      const refused = error instanceof ServerError && [401, 403].includes(error.status);
      return { state: refused ? 'refused' : 'lost', reason: reasonOf(error) };
    }
  }
}
