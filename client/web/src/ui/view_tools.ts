// The buttons that choose how the volume is looked at.
import type { Session } from '../session';
import type { Picture } from '../picture/picture';
import { button, byId, changeDetector, setAttribute, setPressed, setShown, setText } from './dom';

export class ViewTools {
  private readonly tools = byId('tools');
  private readonly shot = button('shot');
  private readonly shotName = byId('shot-name');
  private readonly follow = button('follow');
  private readonly markers = button('markers');
  private readonly actor = byId<HTMLSelectElement>('actor');
  private readonly castChanged = changeDetector();

  constructor(
    private readonly session: Session,
    private readonly picture: Picture,
  ) {
    const { viewpoint } = picture;
    this.shot.onclick = () => (viewpoint.prefersShot = !viewpoint.prefersShot);
    this.follow.onclick = () => {
      viewpoint.follows = !this.isFollowing;
      if (viewpoint.showsShot) viewpoint.prefersShot = false;
    };
    this.actor.onchange = () => {
      picture.star = picture.cast.figures[this.actor.selectedIndex - 1];
      viewpoint.follows = true;
      viewpoint.prefersShot = false;
    };
    this.markers.onclick = () => session.toggleMarkers();
    button('reset').onclick = () => {
      picture.star = undefined;
      viewpoint.reset();
    };
    const fullscreen = button('fullscreen');
    setShown(fullscreen, Boolean(document.fullscreenEnabled));
    fullscreen.onclick = () =>
      document.fullscreenElement
        ? document.exitFullscreen()
        : document.documentElement.requestFullscreen();
  }

  private get isFollowing(): boolean {
    const { viewpoint } = this.picture;
    return viewpoint.follows && !viewpoint.showsShot;
  }

  update(): void {
    const { feed, showsMarkers } = this.session;
    const { viewpoint, star } = this.picture;
    const { figures } = this.picture.cast;
    setShown(this.tools, feed.moment !== undefined);
    setShown(this.shot, viewpoint.shotName !== undefined);
    setText(this.shotName, viewpoint.shotName || 'Camera');
    setAttribute(this.shot, 'aria-label', `The scene’s camera ${viewpoint.shotName ?? ''}`);
    setPressed(this.shot, viewpoint.showsShot);
    setPressed(this.follow, this.isFollowing);
    setPressed(this.markers, showsMarkers);
    setShown(byId('actor-choice'), figures.length > 1);
    if (!this.castChanged(star, ...figures, ...figures.map(({ name }) => name))) return;
    const options = figures.map(
      (figure) => new Option(figure.name, figure.name, false, figure === star),
    );
    this.actor.replaceChildren(new Option('Everyone', ''), ...options);
  }
}
