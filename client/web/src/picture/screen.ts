// The canvas: draws only when there is something new, at a size that the device can keep up with.
import {
  BasicShadowMap,
  type Camera,
  NeutralToneMapping,
  type Scene,
  Vector2,
  WebGLRenderer,
} from 'three';
import { ON_CPU } from './graphics';
import { Resolution } from './resolution';

// Finer pixels than these cost much and show little.
const HIGHEST_PIXEL_RATIO = 2;
const REST_BEFORE_SHARPENING_S = 0.3;

export class Screen {
  /** The browser has taken the GPU away, as phones do. It usually gives it back. */
  lost = false;
  /** In CSS pixels. */
  readonly size = new Vector2(1, 1);
  private readonly renderer: WebGLRenderer;
  private readonly resolution = new Resolution(ON_CPU);
  private stale = true;
  private drewLastTime = false;
  private changedS = 0;

  /** Throws if there is no WebGL 2. */
  constructor(private readonly canvas: HTMLCanvasElement) {
    // On a dense screen, edges are fine enough without smoothing.
    this.renderer = new WebGLRenderer({ canvas, antialias: !ON_CPU && devicePixelRatio < 2 });
    this.renderer.toneMapping = NeutralToneMapping;
    this.renderer.shadowMap.enabled = true;
    if (ON_CPU) this.renderer.shadowMap.type = BasicShadowMap;
    const measure = () => {
      this.size.set(Math.max(canvas.clientWidth, 1), Math.max(canvas.clientHeight, 1));
      this.stale = true;
    };
    measure();
    new ResizeObserver(measure).observe(canvas);
    canvas.addEventListener('webglcontextlost', () => (this.lost = true));
    canvas.addEventListener('webglcontextrestored', () => {
      this.lost = false;
      this.stale = true;
    });
  }

  /** To be called for every picture that the browser offers. */
  present(scene: Scene, camera: Camera, changed: boolean, timeS: number): void {
    if (changed && this.drewLastTime) this.resolution.count(timeS - this.changedS);
    if (changed) this.changedS = timeS;
    this.drewLastTime = changed;
    const rests = timeS - this.changedS > REST_BEFORE_SHARPENING_S;
    const ratio =
      Math.min(devicePixelRatio, HIGHEST_PIXEL_RATIO) * (rests ? 1 : this.resolution.share);
    const { x: width, y: height } = this.size.clone().multiplyScalar(ratio).ceil();
    const resized = width !== this.canvas.width || height !== this.canvas.height;
    if (resized) this.renderer.setSize(width, height, false);
    if (changed || resized || this.stale) this.renderer.render(scene, camera);
    this.stale = false;
  }
}
