// Choosing or dropping takes and a character, and how they are to be delivered.
import type { DeepPartial, Order } from '../messages';
import type { Session } from '../session';
import { button, byId, changeDetector, setEnabled, setShown, setText } from './dom';
import { toast } from './notices';

const ONLY_TAKES = ['c3d', 'trc', 'csv', 'tsv', 'sinew'];
// These may hold a motion or a character.
const MODELS = ['glb', 'gltf', 'vrm', 'fbx'];
const TAKES = [...ONLY_TAKES, 'bvh', ...MODELS];

const field = (name: string) => byId<HTMLInputElement>(`upload-${name}`);
const isOf = (kinds: string[]) => (file: File) =>
  kinds.includes(file.name.split('.').at(-1)?.toLowerCase() ?? '');
const hasFiles = ({ dataTransfer }: DragEvent) => dataTransfer?.types.includes('Files') ?? false;

export class UploadForm {
  private readonly wear = byId<HTMLSelectElement>('upload-wear');
  private readonly start = button('upload-start');
  private readonly choicesChanged = changeDetector();
  private takes: File[] = [];
  private character: File | undefined;

  constructor(
    private readonly session: Session,
    private readonly onDrop: () => void,
    private readonly onStarted: (id: string) => void,
  ) {
    this.listenTo(field('takes'), TAKES, (files) => (this.takes = files));
    this.listenTo(field('character'), [...MODELS, 'bvh'], ([file]) => (this.character = file));
    this.wear.onchange = () => (this.character = undefined);
    byId('upload-form').onsubmit = (event) => {
      event.preventDefault();
      void this.sendAll();
    };
    const hint = byId('drop-here');
    addEventListener('dragover', (event) => {
      if (!hasFiles(event)) return;
      // Also without the right, or the browser would leave the page to show the file.
      event.preventDefault();
      setShown(hint, session.uploads.list !== undefined);
    });
    addEventListener('dragleave', () => setShown(hint, false));
    addEventListener('drop', (event) => {
      setShown(hint, false);
      if (!hasFiles(event)) return;
      event.preventDefault();
      this.drop([...(event.dataTransfer?.files ?? [])], event.target as Element);
    });
  }

  update(): void {
    const { takes, character } = this;
    const { characters } = this.session.library;
    setEnabled(this.start, takes.length > 0);
    setEnabled(field('climb'), field('travel').value === 'root');
    if (!this.choicesChanged(takes, character, characters)) return;
    const names = takes.map(({ name }) => name).join(', ');
    setText(byId('upload-take-names'), names || 'Drop or choose C3D, TRC, CSV, BVH…');
    setText(byId('upload-character-name'), character?.name ?? 'FBX, GLB or VRM, if you have one');
    const worn = this.wear.value;
    const options = characters.map((name) => new Option(name, name, false, name === worn));
    if (character) options.push(new Option(character.name, '', false, true));
    this.wear.replaceChildren(...options);
  }

  private listenTo(input: HTMLInputElement, kinds: string[], take: (files: File[]) => void): void {
    input.onchange = () => {
      const files = readable([...(input.files ?? [])], kinds);
      if (files.length > 0) take(files);
      // So that the same file can be chosen again.
      input.value = '';
    };
  }

  /** A model is the character, unless it is dropped on the field for takes by itself. */
  private drop(dropped: File[], target: Element): void {
    if (!this.session.uploads.list) {
      return toast('Solving a take needs the right to operate, on the server itself.');
    }
    const files = readable(dropped, TAKES);
    const models = files.filter(isOf(MODELS));
    const areMotions =
      models.length === files.length && target.closest('label')?.control === field('takes');
    const takes = areMotions ? files : files.filter((file) => !models.includes(file));
    if (takes.length > 0) this.takes = takes;
    if (!areMotions && models.length > 1) {
      toast('Which is the character? Drop it by itself, and motions on “Takes”.');
    } else if (!areMotions) {
      this.character = models[0] ?? this.character;
    }
    this.onDrop();
  }

  private async sendAll(): Promise<void> {
    const travel = field('travel').value;
    const order: DeepPartial<Order> = {
      character: this.wear.value,
      delivery: {
        fps: field('fps').valueAsNumber || 0,
        rootMotion: travel === 'root',
        inPlace: travel === 'none',
        atOrigin: field('origin').checked,
        climb: travel === 'root' && field('climb').checked,
        events: field('events').checked,
        curves: field('curves').checked,
      },
    };
    const { takes, character } = this;
    this.takes = [];
    for (const take of takes) {
      const id = await this.session.uploads.send(take, character, order);
      if (id) this.onStarted(id);
      else this.takes = [...this.takes, take];
    }
  }
}

function readable(files: File[], kinds: string[]): File[] {
  const others = files.filter((file) => !isOf(kinds)(file)).map(({ name }) => name);
  if (others.length > 0)
    toast(`${others.join(', ')}: only ${kinds.join(', ')} files are read here.`);
  return files.filter(isOf(kinds));
}
