// Each upload: its progress, then its verdict, its findings and its files.
import type { Upload } from '../messages';
import type { Session } from '../session';
import {
  byId,
  icon,
  make,
  sentence,
  setAttribute,
  setText,
  setTone,
  type Tone,
  words,
} from './dom';

const VERDICT_TONES: Record<string, Tone> = { good: 'good', doubtful: 'warning' };

interface Card {
  item: HTMLElement;
  /** What it was built from. */
  outcome: string;
  bar: HTMLProgressElement;
  task: HTMLElement;
}

export class UploadList {
  /** That of an upload which is to be played as soon as it is done. */
  awaited = '';
  private readonly list = byId('uploads');
  private readonly count = byId('upload-count');
  private cards = new Map<string, Card>();

  constructor(private readonly session: Session) {}

  update(): void {
    const { uploads, feed } = this.session;
    const all = uploads.list?.uploads ?? [];
    setText(this.count, all.length > 0 ? String(all.length) : '');
    this.cards = new Map(all.map((upload) => [upload.id, this.cardFor(upload)]));
    const items = [...this.cards.values()].map(({ item }) => item).reverse();
    const { children } = this.list;
    if (items.length !== children.length || items.some((item, i) => item !== children[i])) {
      this.list.replaceChildren(...items);
    }
    const awaited = all.find(({ id, take }) => id === this.awaited && take);
    // Not from under someone who has gone on to other things.
    if (awaited && this.list.offsetParent && feed.source.kind !== 'review') this.play(awaited);
    if (awaited) this.awaited = '';
  }

  private cardFor(upload: Upload): Card {
    const outcome = `${upload.takeFile} ${upload.characterFile} ${upload.state}`;
    const old = this.cards.get(upload.id);
    const card = old?.outcome === outcome ? old : this.build(upload, outcome);
    const sent = this.session.uploads.sending.get(upload.id)?.share;
    const tasks: Record<string, string> = { receiving: 'Sending', waiting: 'Waiting for its turn' };
    const share = sent ?? upload.share;
    setText(
      card.task,
      `${tasks[upload.state] ?? sentence(upload.task, '')} ${share > 0 ? `${Math.round(100 * share)}%` : ''}`,
    );
    setAttribute(card.bar, 'value', share.toFixed(2));
    setAttribute(
      card.item,
      'aria-current',
      upload.take !== '' && upload.take === this.session.feed.take,
    );
    return card;
  }

  private build(upload: Upload, outcome: string): Card {
    const name = make('button', 'name', words('', upload.takeFile || 'A take'));
    name.title = [upload.takeFile, upload.characterFile].filter(Boolean).join(' on ');
    name.disabled = !upload.take;
    name.onclick = () => this.play(upload);
    const remove = make('button', '', icon('close', '', 'Remove'));
    remove.title = 'Remove it from the server';
    remove.onclick = () => this.remove(upload);
    const heading = make('div', 'heading', name, remove);
    const item = make('li', 'upload', heading);
    const card = { item, outcome, bar: make('progress', ''), task: make('p', 'detail') };
    if (!upload.take && !upload.error) {
      item.append(card.bar, card.task);
      return card;
    }
    const badge = make('span', 'badge', upload.verdict || 'failed');
    setTone(badge, upload.error ? 'bad' : (VERDICT_TONES[upload.verdict] ?? 'bad'));
    name.after(badge);
    if (upload.error && upload.findings.length === 0)
      item.append(words('words', sentence(upload.error)));
    item.append(make('div', 'files', ...upload.files.map((file) => this.linkTo(upload, file))));
    const rowsOf = (doubtful: boolean) =>
      upload.findings
        .filter((one) => one.doubtful === doubtful)
        .map((one) => this.rowFor(upload, one));
    const others = rowsOf(false);
    item.append(...rowsOf(true));
    if (others.length > 0) {
      const summary = `${others.length} ${others.length > 1 ? 'things' : 'thing'} mended or noticed`;
      item.append(make('details', '', make('summary', '', summary), ...others));
    }
    return card;
  }

  private linkTo(upload: Upload, file: string): HTMLElement {
    const stem = upload.takeFile.replace(/\.[^.]*$/, '');
    const rest = file.startsWith(`${stem}.`) ? file.slice(stem.length + 1) : file;
    const link = make(
      'a',
      'outlined',
      icon('download', '', 'Download'),
      words('', rest.includes('.') ? rest : rest.toUpperCase()),
    );
    link.href = this.session.server.url(
      `v1/uploads/${upload.id}/files/${encodeURIComponent(file)}`,
    ).href;
    link.download = link.title = file;
    return link;
  }

  private rowFor(upload: Upload, finding: Upload['findings'][number]): HTMLElement {
    const { frame, text, remedy, doubtful } = finding;
    const row = make('button', 'row', words('words', sentence(text)));
    if (frame !== undefined) row.prepend(make('span', 'figures', `Frame ${frame}`));
    if (doubtful && remedy) row.append(make('span', 'words remedy', sentence(remedy)));
    row.disabled = frame === undefined || !upload.take;
    row.onclick = () => this.session.showFrame(upload.take, frame ?? 0);
    setTone(row, doubtful ? 'warning' : 'quiet');
    return row;
  }

  private play({ take }: Upload): void {
    this.session.open({ kind: 'take', take, start: { loop: true } });
  }

  private async remove({ id, take }: Upload): Promise<void> {
    if (take && take === this.session.feed.take) this.session.open({ kind: 'live' });
    await this.session.uploads.remove(id);
  }
}
