// The takes that the server solves for an operator: sending them, and what has become of each.
import { unlessSame } from './library';
import type { DeepPartial, Order, Upload, UploadList } from './messages';
import { reasonOf, type Server } from './net/server';

const BUSY_POLL_MS = 400;
const IDLE_POLL_MS = 5000;
const IS_OVER = ['done', 'failed'];

export class Uploads {
  /** None where there are no uploads, as at a gateway. */
  list: UploadList | undefined;
  /** By id, those that this page is sending. */
  readonly sending = new Map<string, { share: number; stop: AbortController }>();
  private nextPollMs = 0;

  constructor(
    private readonly server: Server,
    private readonly complain: (text: string) => void,
  ) {}

  /** The upload that is played under that name. */
  playedAs(take: string): Upload | undefined {
    return take ? this.list?.uploads.find((upload) => upload.take === take) : undefined;
  }

  /** Call it often; it asks only when that is due. */
  async poll(): Promise<void> {
    if (performance.now() < this.nextPollMs) return;
    this.nextPollMs = Infinity;
    this.list = unlessSame(this.list, await this.server.uploads().catch(() => this.list));
    const isBusy = this.list?.uploads.some(({ state }) => !IS_OVER.includes(state));
    this.nextPollMs =
      performance.now() + (isBusy || this.sending.size ? BUSY_POLL_MS : IDLE_POLL_MS);
  }

  /** Its id, once it is started. None if it is not, which the user is told. */
  async send(take: File, character: File | undefined, order: DeepPartial<Order>) {
    const progress = { share: 0, stop: new AbortController() };
    let id = '';
    try {
      requireFits(take, this.list?.mostTakeBytes);
      if (character) requireFits(character, this.list?.mostCharacterBytes);
      ({ id } = await this.server.newUpload());
      this.sending.set(id, progress);
      this.pollSoon();
      const total = take.size + (character?.size ?? 0);
      const put = (part: string, file: File, before: number) =>
        this.server.sendFile(`v1/uploads/${id}/${part}`, file, progress.stop.signal, (bytes) => {
          progress.share = (before + bytes) / total;
        });
      await put('take', take, 0);
      if (character) await put('character', character, take.size);
      await this.server.startUpload(id, order);
      return id;
    } catch (error) {
      if (progress.stop.signal.aborted) return undefined;
      if (id) await this.remove(id);
      this.complain(reasonOf(error));
      return undefined;
    } finally {
      this.sending.delete(id);
      this.pollSoon();
    }
  }

  async remove(id: string): Promise<void> {
    this.sending.get(id)?.stop.abort();
    await this.server.removeUpload(id).catch((error: unknown) => this.complain(reasonOf(error)));
    this.pollSoon();
  }

  private pollSoon(): void {
    if (Number.isFinite(this.nextPollMs)) this.nextPollMs = 0;
  }
}

/** Before it is sent, as a browser does not show a refusal that comes while it is sending. */
function requireFits(file: File, mostBytes = Infinity): void {
  if (file.size === 0) throw new Error(`${file.name} is empty.`);
  if (file.size > mostBytes) throw new Error(`${file.name} is over ${mostBytes / 1e6} MB.`);
}
