// A calibrated camera's video behind the scene, freed of its lens's distortion.
import {
  DoubleSide,
  MathUtils,
  Mesh,
  MeshBasicMaterial,
  type PerspectiveCamera,
  PlaneGeometry,
  Quaternion,
  SRGBColorSpace,
  Texture,
  Vector3,
} from 'three';
import type { Medium } from '../messages';
import { blendTurns, vectorOf } from '../motion/blend';

// A capture camera looks along its +Z with Y down, and three.js's along -Z with Y up.
const CAMERA_FROM_EYE = new Quaternion().setFromAxisAngle(new Vector3(1, 0, 0), Math.PI);

export class Backplate extends Mesh<PlaneGeometry, MeshBasicMaterial> {
  private readonly canvas = document.createElement('canvas');
  private shownS = NaN;

  constructor(readonly medium: Medium) {
    const cells = Math.sqrt(medium.rays.length / 2) - 1;
    const material = new MeshBasicMaterial({ side: DoubleSide, toneMapped: false });
    super(new PlaneGeometry(1, 1, cells, cells), material);
    material.depthTest = material.depthWrite = false;
    const corners = this.geometry.getAttribute('position');
    for (let i = 0; i < corners.count; ++i) {
      corners.setXYZ(i, medium.rays[2 * i] ?? 0, medium.rays[2 * i + 1] ?? 0, 1);
    }
    this.name = 'backplate';
    this.renderOrder = -1;
    this.frustumCulled = false;
    this.position.copy(vectorOf(medium.camera?.position));
    blendTurns(medium.camera?.rotation, medium.camera?.rotation, 0, this.quaternion);
  }

  /** True if it has taken a new picture. */
  follow(video: HTMLVideoElement): boolean {
    const isReady = video.readyState >= video.HAVE_CURRENT_DATA && !video.seeking;
    if (!isReady || video.currentTime === this.shownS) return false;
    this.shownS = video.currentTime;
    if (!this.material.map) {
      [this.canvas.width, this.canvas.height] = [video.videoWidth, video.videoHeight];
      this.material.map = new Texture(this.canvas);
      this.material.map.colorSpace = SRGBColorSpace;
      this.material.map.generateMipmaps = false;
      this.material.needsUpdate = true;
    }
    // Through a canvas, since a video that is not on show may give WebGL no new pictures.
    this.canvas.getContext('2d')?.drawImage(video, 0, 0);
    this.material.map.needsUpdate = true;
    return true;
  }

  /** Puts the eye where the camera stood, with its whole picture in view. */
  aim(eye: PerspectiveCamera): void {
    const { camera } = this.medium;
    if (!camera) return;
    const across = camera.widthPx / camera.focalXPx / eye.aspect;
    const span = Math.max(camera.heightPx / camera.focalYPx, across);
    eye.position.copy(this.position);
    eye.quaternion.multiplyQuaternions(this.quaternion, CAMERA_FROM_EYE);
    eye.fov = MathUtils.radToDeg(2 * Math.atan(span / 2));
    eye.updateProjectionMatrix();
    eye.updateMatrixWorld();
  }
}
