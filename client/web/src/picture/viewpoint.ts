// Where the viewer looks from: an orbit that may follow the action, or the scene's own camera.
import { MathUtils, PerspectiveCamera, type Sphere, Vector3 } from 'three';
import { OrbitControls } from 'three/addons/controls/OrbitControls.js';
import type { scenery } from '../messages';
import { blendTurns, blendVectors } from '../motion/blend';

const ORBIT_FIELD_DEGREES = 35;
const FOLLOW_TIME_S = 0.35;
// Further than anyone moves between two pictures, so the source has jumped.
const JUMP_M = 0.75;
const NEAR_ENOUGH_M = 0.002;
const ROOM_ROUND_ACTOR = 1.4;
const ROOM_AT_SIDES = 1.1;
const FIRST_VIEW = { polar: 1.38, azimuth: 0.45 };

/** What there is to look at, and which way it faces. */
export interface Subject {
  bounds: Sphere;
  /** Of the tallest actor. */
  heightM: number;
  heading: number;
}

export class Viewpoint {
  readonly camera = new PerspectiveCamera(ORBIT_FIELD_DEGREES, 1, 0.05, 500);
  follows = true;
  /** Whether the scene's camera is used when there is one. */
  prefersShot = true;
  /** The name of the scene's present camera, if it has one. */
  shotName: string | undefined;
  /** Chosen once for each reset, so that framing anew does not swing the view round. */
  azimuth: number | undefined;
  private readonly orbit: OrbitControls;
  private readonly orbitCamera = this.camera.clone();
  private readonly lastTarget = new Vector3();
  private readonly lastCentre = new Vector3();
  private framed = false;
  private touched = false;

  constructor(canvas: HTMLCanvasElement) {
    this.orbitCamera.position.set(2, 1.8, 4.5);
    this.orbit = new OrbitControls(this.orbitCamera, canvas);
    this.orbit.target.set(0, 0.9, 0);
    this.orbit.minDistance = 0.3;
    this.orbit.maxDistance = 100;
    this.orbit.maxPolarAngle = 0.53 * Math.PI;
    this.orbit.addEventListener('start', () => {
      this.touched = true;
      this.takeOverFromShot();
    });
    this.lastTarget.copy(this.orbit.target);
  }

  get showsShot(): boolean {
    return this.prefersShot && this.shotName !== undefined;
  }

  /** Frames the subject anew, as soon as there is one. */
  reset(): void {
    this.framed = this.touched = false;
    this.azimuth = undefined;
    this.follows = true;
  }

  moveOrbit(subject: Subject | undefined, elapsedS: number): void {
    const { target } = this.orbit;
    // Only a pan moves the target. A pinch pans a little too, which should not count.
    const panned = target.distanceTo(this.lastTarget) > 0.02 * this.orbit.getDistance();
    if (panned) this.follows = false;
    if (subject && !this.framed) this.frame(subject);
    if (subject && this.follows) this.follow(subject, elapsedS);
    if (subject) this.lastCentre.copy(subject.bounds.center);
    this.lastTarget.copy(target);
    this.orbit.update();
  }

  /** Sets `camera`, from the scene's shots round this instant or else from the orbit. */
  aim(from: scenery.Shot | undefined, later: scenery.Shot | undefined, mix: number): void {
    const { camera } = this;
    this.shotName = from?.camera;
    if (from && this.prefersShot) {
      const to = later?.camera === from.camera ? later : from;
      blendVectors(from.position, to.position, mix, camera.position);
      blendTurns(from.rotation, to.rotation, mix, camera.quaternion);
      // An upright screen gets the shot's height as its width, or it would cut off the sides.
      const tangent = Math.tan(MathUtils.lerp(from.fieldOfView, to.fieldOfView, mix) / 2);
      camera.fov = MathUtils.radToDeg(2 * Math.atan(tangent / Math.min(camera.aspect, 1)));
    } else {
      camera.position.copy(this.orbitCamera.position);
      camera.quaternion.copy(this.orbitCamera.quaternion);
      camera.fov = ORBIT_FIELD_DEGREES;
    }
    camera.updateProjectionMatrix();
    camera.updateMatrixWorld();
  }

  private follow(subject: Subject, elapsedS: number): void {
    const { target } = this.orbit;
    const { center } = subject.bounds;
    const jumped = center.distanceTo(this.lastCentre) > JUMP_M;
    const shareOf = (gapM: number) =>
      jumped || gapM < NEAR_ENOUGH_M ? 1 : 1 - Math.exp(-elapsedS / FOLLOW_TIME_S);
    const arm = this.orbitCamera.position.clone().sub(target);
    target.lerp(center, shareOf(target.distanceTo(center)));
    // Actors walk apart, and the picture changes its shape. A user's own zoom stays.
    const lackM = this.touched ? 0 : this.distanceFor(subject) - arm.length();
    arm.setLength(arm.length() + lackM * shareOf(Math.abs(lackM)));
    this.orbitCamera.position.addVectors(target, arm);
  }

  /** Far enough for the tallest actor, even at the near side, and for all of them across. */
  private distanceFor({ bounds, heightM }: Subject): number {
    const tangent = Math.tan(MathUtils.degToRad(ORBIT_FIELD_DEGREES / 2));
    const forHeight = (ROOM_ROUND_ACTOR * heightM) / 2 / tangent + bounds.radius - heightM / 2;
    return Math.max(forHeight, (ROOM_AT_SIDES * bounds.radius) / tangent / this.camera.aspect);
  }

  private frame(subject: Subject): void {
    const { bounds, heading } = subject;
    this.azimuth ??= heading + FIRST_VIEW.azimuth;
    this.orbit.target.copy(bounds.center);
    this.orbitCamera.position
      .setFromSphericalCoords(this.distanceFor(subject), FIRST_VIEW.polar, this.azimuth)
      .add(bounds.center);
    this.framed = true;
  }

  // The orbit goes on from where the scene's camera stands, so that the picture does not jump.
  private takeOverFromShot(): void {
    if (!this.showsShot) return;
    const { position } = this.camera;
    const ahead = this.camera.getWorldDirection(new Vector3());
    const distance = Math.max(position.distanceTo(this.lastCentre), 1);
    this.orbitCamera.position.copy(position);
    this.lastTarget.copy(this.orbit.target.copy(position).addScaledVector(ahead, distance));
    this.prefersShot = false;
  }
}
