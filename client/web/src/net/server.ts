// The HTTP routes of the server or gateway that the page came from.
import type { Query } from '../link';
import {
  Access,
  CharacterList,
  MediaList,
  TakeInfo,
  TakeList,
  Upload,
  UploadList,
} from '../messages';
import type { Command, DeepPartial, Medium, Order } from '../messages';
import { noteKey } from '../storage';

const PATIENCE_MS = 15_000;

/** The part of an Answer that the page uses, as JSON has it. */
interface Answer {
  token: string;
  tokens: { expires_unix_s: number }[];
}

export class ServerError extends Error {
  /** The status is 0 if no answer came. */
  constructor(
    readonly status: number,
    text: string,
  ) {
    super(text);
  }
}

export function reasonOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

async function complaintIn(response: Response): Promise<string> {
  const type = response.headers.get('Content-Type') ?? '';
  if (type.includes('json')) return ((await response.json()) as { error?: string }).error ?? '';
  // Anything else is a proxy's own page.
  return type.includes('text/plain') ? (await response.text()).trim() : '';
}

export class Server {
  readonly noteKey = noteKey();

  constructor(readonly token: string) {}

  /** Below the page's folder, which keeps a proxy's prefix and never leads to another origin. */
  url(route: string, query: Query = {}): URL {
    const url = new URL(`./${route.replace(/^\/+/, '')}`, location.href);
    for (const [key, value] of Object.entries(query)) url.searchParams.set(key, value);
    if (this.token) url.searchParams.set('token', this.token);
    return url;
  }

  async access(): Promise<Access> {
    return Access.decode(await this.message('v1/access'));
  }

  async takes(): Promise<TakeInfo[]> {
    return TakeList.decode(await this.message('v1/takes')).takes;
  }

  async take(name: string): Promise<TakeInfo> {
    const route = `v1/takes/${encodeURIComponent(name)}`;
    return TakeInfo.decode(await this.message(route, {}, { key: this.noteKey }));
  }

  async media(take: string): Promise<Medium[]> {
    return MediaList.decode(await this.message(`v1/takes/${encodeURIComponent(take)}/media`)).media;
  }

  mediumUrl(take: string, { name }: Medium): string {
    return this.url(`v1/takes/${encodeURIComponent(take)}/media/${encodeURIComponent(name)}`).href;
  }

  async characters(): Promise<string[]> {
    return CharacterList.decode(await this.message('v1/characters')).characters;
  }

  async command(command: DeepPartial<Command>): Promise<Answer> {
    const response = await this.ask(this.url('v1/control'), {
      method: 'POST',
      body: JSON.stringify(command),
      signal: AbortSignal.timeout(PATIENCE_MS),
    });
    return (await response.json()) as Answer;
  }

  async uploads(): Promise<UploadList> {
    return UploadList.decode(await this.message('v1/uploads'));
  }

  async newUpload(): Promise<Upload> {
    return Upload.decode(await this.message('v1/uploads', { method: 'POST' }));
  }

  /** `fetch` tells nothing of what it has sent so far. */
  sendFile(route: string, file: File, signal: AbortSignal, onSent: (bytes: number) => void) {
    return new Promise<void>((resolve, reject) => {
      const request = new XMLHttpRequest();
      request.open('PUT', this.url(route, { name: file.name }));
      request.upload.onprogress = ({ loaded }) => onSent(loaded);
      request.onloadend = async () => {
        const { status, responseText } = request;
        if (status === 200) return resolve();
        const headers = { 'Content-Type': request.getResponseHeader('Content-Type') ?? '' };
        const complaint = await complaintIn(new Response(responseText, { headers }));
        reject(new ServerError(status, complaint || `${file.name} did not get through.`));
      };
      signal.addEventListener('abort', () => request.abort());
      request.send(file);
    });
  }

  async startUpload(id: string, order: DeepPartial<Order>): Promise<void> {
    await this.message(`v1/uploads/${id}`, { method: 'POST', body: JSON.stringify(order) });
  }

  async removeUpload(id: string): Promise<void> {
    await this.message(`v1/uploads/${id}`, { method: 'DELETE' });
  }

  /** It may take any time, but is given up when nothing comes for a while. */
  async download(route: string, onProgress: (share: number) => void): Promise<ArrayBuffer> {
    const stalled = new AbortController();
    const wait = () => setTimeout(() => stalled.abort(), 2 * PATIENCE_MS);
    let timer = wait();
    try {
      const response = await this.ask(this.url(route), { signal: stalled.signal });
      const size = Number(response.headers.get('Content-Length')) || Infinity;
      let received = 0;
      const counter = new TransformStream<Uint8Array, Uint8Array>({
        transform(piece, output) {
          clearTimeout(timer);
          timer = wait();
          received += piece.length;
          onProgress(Math.min(received / size, 1));
          output.enqueue(piece);
        },
      });
      return await new Response(response.body?.pipeThrough(counter)).arrayBuffer();
    } catch (error) {
      throw error instanceof ServerError ? error : new ServerError(0, 'The download broke off.');
    } finally {
      clearTimeout(timer);
    }
  }

  private async message(route: string, request: RequestInit = {}, query: Query = {}) {
    const url = this.url(route, { ...query, format: 'protobuf' });
    const response = await this.ask(url, { ...request, signal: AbortSignal.timeout(PATIENCE_MS) });
    return new Uint8Array(await response.arrayBuffer());
  }

  private async ask(url: URL, request: RequestInit): Promise<Response> {
    const response = await fetch(url, request).catch(() => {
      throw new ServerError(0, 'The server does not answer.');
    });
    if (response.ok) return response;
    const complaint = await complaintIn(response);
    throw new ServerError(response.status, complaint || `The answer was ${response.status}.`);
  }
}
