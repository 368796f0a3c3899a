// Names over the actors' heads, where there are several or one is lost. A click follows that one.
import type { Figure } from '../picture/figure';
import type { Picture } from '../picture/picture';
import { byId, changeDetector, make, setPressed, setShown, setText } from './dom';

// A crowd's names would hide it.
const MOST_NAMED = 8;

export class Labels {
  private readonly layer = byId('labels');
  private readonly castChanged = changeDetector();
  private labels: [Figure, HTMLElement][] = [];

  constructor(private readonly picture: Picture) {}

  update(): void {
    const { cast, viewpoint, screen, star } = this.picture;
    if (this.castChanged(...cast.figures)) {
      this.labels = cast.figures.map((figure) => [figure, this.labelFor(figure)]);
      this.layer.replaceChildren(...this.labels.map(([, label]) => label));
    }
    const namesAll = this.labels.length > 1 && this.labels.length <= MOST_NAMED;
    for (const [figure, label] of this.labels) {
      const place = figure.hipsPlace();
      place.y += figure.crownOverHipsM + 0.08;
      const { x, y, z } = place.project(viewpoint.camera);
      const isWanted = !viewpoint.showsShot && (namesAll || !figure.tracked);
      setShown(label, isWanted && Math.abs(z) < 1);
      if (label.hidden) continue;
      setText(label, figure.tracked ? figure.name : `${figure.name} · not tracked`);
      setPressed(label, figure === star);
      label.classList.toggle('held', !figure.tracked);
      const [left, top] = [((1 + x) * screen.size.x) / 2, ((1 - y) * screen.size.y) / 2];
      label.style.transform = `translate(${Math.round(left)}px, ${Math.round(top)}px) translate(-50%, -100%)`;
    }
  }

  private labelFor(figure: Figure): HTMLElement {
    const label = make('button', '');
    label.title = 'Follow only this actor';
    label.onclick = () => {
      this.picture.star = this.picture.star === figure ? undefined : figure;
      this.picture.viewpoint.follows = true;
    };
    return label;
  }
}
