// Everything in the picture, put together for one moment.
import { Matrix4, Scene, Sphere, Vector3 } from 'three';
import type { Moment } from '../feed';
import type { Medium, watch } from '../messages';
import type { Server } from '../net/server';
import { Backplate } from './backplate';
import { Capture } from './capture';
import { Cast } from './cast';
import { dispose } from './dispose';
import type { Figure } from './figure';
import { Models } from './models';
import { Props } from './props';
import { Scenery } from './scenery';
import { Screen } from './screen';
import { BACKDROP, Studio } from './studio';
import { type Subject, Viewpoint } from './viewpoint';

// Beyond this, shadows would be too coarse for the actors.
const FURTHEST_SHADOW_M = 6;
const EMPTY_VOLUME = new Sphere(new Vector3(0, 0.9, 0), 0.9);

function boundsOf(figure: Figure): Sphere {
  const centre = figure.hipsPlace();
  // Mostly at a fixed height, so that the view does not bob with each step.
  centre.y = Math.max(figure.heightM / 2, centre.y - figure.heightM / 4);
  return new Sphere(centre, figure.heightM / 2);
}

function boundsOfAll(figures: Figure[]): Sphere | undefined {
  if (figures.length === 0) return undefined;
  return figures.map(boundsOf).reduce((all, one) => all.union(one));
}

const isSame = (a: Moment | undefined, b: Moment | undefined) =>
  a?.from === b?.from && a?.to === b?.to && a?.mix === b?.mix;

export class Picture {
  readonly screen: Screen;
  readonly viewpoint: Viewpoint;
  readonly models: Models;
  readonly cast: Cast;
  /** The one actor to follow; with none, all of them. */
  star: Figure | undefined;
  private readonly world = new Scene();
  private readonly studio = new Studio();
  private readonly props = new Props();
  private readonly capture = new Capture();
  private readonly scenery: Scenery;
  private readonly lastView = new Matrix4();
  private scene: watch.Scene | undefined;
  private moment: Moment | undefined;
  private backplate: Backplate | undefined;
  private stale = true;
  private timeS = 0;

  /** Throws if there is no WebGL 2. */
  constructor(canvas: HTMLCanvasElement, server: Server) {
    this.screen = new Screen(canvas);
    this.viewpoint = new Viewpoint(canvas);
    this.models = new Models(server, () => (this.stale = true));
    this.cast = new Cast(this.models);
    this.scenery = new Scenery(this.models);
    this.world.background = BACKDROP;
    this.world.add(this.studio, this.cast, this.props, this.scenery, this.capture);
  }

  draw(
    scene: watch.Scene | undefined,
    moment: Moment | undefined,
    markers: boolean,
    timeS: number,
  ) {
    const { viewpoint, screen } = this;
    if (scene && scene !== this.scene) this.setScene(scene);
    const moved = this.stale || !isSame(moment, this.moment) || markers !== this.capture.visible;
    if (moved) this.show(moment, markers);

    viewpoint.camera.aspect = screen.size.x / screen.size.y;
    viewpoint.moveOrbit(this.subject(), timeS - this.timeS);
    viewpoint.aim(
      moment?.from.frame.scenery?.shot,
      moment?.to.frame.scenery?.shot,
      moment?.mix ?? 0,
    );
    this.backplate?.aim(viewpoint.camera);
    this.timeS = timeS;
    const view = viewpoint.camera.projectionMatrix
      .clone()
      .multiply(viewpoint.camera.matrixWorldInverse);
    // The orbit's own arithmetic never quite comes to rest.
    const turned = view.elements.some(
      (value, i) => Math.abs(value - (this.lastView.elements[i] ?? 0)) > 1e-6,
    );
    this.lastView.copy(view);
    if (moved || turned) this.light();
    screen.present(this.world, viewpoint.camera, moved || turned, timeS);
  }

  /** Draws the scene over a calibrated camera's video, or with none ends that. */
  lookThrough(medium: Medium | undefined, video: HTMLVideoElement, hasPicture: boolean): void {
    if (medium !== this.backplate?.medium) {
      if (this.backplate) dispose(this.backplate);
      this.backplate = medium && new Backplate(medium);
      if (this.backplate) this.world.add(this.backplate);
      this.studio.showFloor(!medium);
      this.stale = true;
    }
    if (!this.backplate) return;
    if (this.backplate.follow(video) || this.backplate.visible !== hasPicture) this.stale = true;
    this.backplate.visible = hasPicture;
  }

  private setScene(scene: watch.Scene): void {
    this.scene = scene;
    this.stale = true;
    this.cast.setScene(scene.actors);
    this.props.setScene(scene.props);
    this.capture.setScene(scene.cameras);
    this.scenery.setScene(scene.scenery);
  }

  private show(moment: Moment | undefined, markers: boolean): void {
    this.moment = moment;
    this.stale = false;
    this.cast.show(moment, this.backplate !== undefined);
    this.props.show(moment);
    this.scenery.show(moment?.from.frame.scenery, moment?.to.frame.scenery, moment?.mix ?? 0);
    this.capture.visible = markers;
    if (markers) this.capture.show(moment?.from.frame);
  }

  private light(): void {
    const action = boundsOfAll(this.cast.figures) ?? EMPTY_VOLUME.clone();
    const set = this.scenery.bounds().getBoundingSphere(new Sphere());
    if (!set.isEmpty()) {
      const reachM = set.center.distanceTo(action.center) + set.radius;
      action.radius = Math.max(action.radius, Math.min(reachM, FURTHEST_SHADOW_M));
    }
    this.studio.light(action, this.viewpoint.azimuth ?? 0, this.scenery.hasLights);
  }

  private subject(): Subject | undefined {
    const { figures } = this.cast;
    const followed = this.star && figures.includes(this.star) ? [this.star] : figures;
    const bounds = boundsOfAll(followed);
    const heightM = Math.max(...followed.map((figure) => figure.heightM));
    return bounds && { bounds, heightM, heading: followed[0]?.heading() ?? 0 };
  }
}
