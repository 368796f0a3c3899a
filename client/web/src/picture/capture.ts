// What the cameras see, for those who ask: markers, unnamed points and the capture cameras.
import {
  BufferGeometry,
  Color,
  Group,
  IcosahedronGeometry,
  InstancedMesh,
  LineBasicMaterial,
  LineSegments,
  Matrix4,
  MeshBasicMaterial,
  Quaternion,
  Vector3,
} from 'three';
import type { body, watch } from '../messages';
import { vectorOf } from '../motion/blend';

const MOST_POINTS = 2048;
const NAMED = new Color(0xffe9a8);
const UNNAMED = new Color(0xff5c8a);
const CAMERA_DEPTH_M = 0.25;

/** The ends of the edges of a pyramid from the lens to the corners of the image. */
function edgesOf(camera: watch.Camera): Vector3[] {
  const lens = vectorOf(camera.position);
  const turn = camera.rotation ? new Quaternion().copy(camera.rotation) : new Quaternion();
  const x = camera.widthPx / camera.focalXPx / 2;
  const y = camera.heightPx / camera.focalYPx / 2;
  const corner = (i: number) =>
    new Vector3(i % 4 < 2 ? x : -x, (i + 1) % 4 < 2 ? y : -y, 1)
      .multiplyScalar(CAMERA_DEPTH_M)
      .applyQuaternion(turn)
      .add(lens);
  return [0, 1, 2, 3].flatMap((i) => [lens, corner(i), corner(i), corner(i + 1)]);
}

export class Capture extends Group {
  private readonly cameras = new LineSegments(
    new BufferGeometry(),
    new LineBasicMaterial({ color: 0x7d879c }),
  );
  // A character is bulkier than its actor, and would hide them.
  private readonly points = new InstancedMesh(
    new IcosahedronGeometry(0.012, 1),
    new MeshBasicMaterial({ depthTest: false, transparent: true }),
    MOST_POINTS,
  );

  constructor() {
    super();
    this.points.name = 'markers';
    this.points.frustumCulled = false;
    this.points.setColorAt(0, NAMED);
    this.add(this.cameras, this.points);
  }

  setScene(cameras: watch.Camera[]): void {
    this.cameras.geometry.dispose();
    this.cameras.geometry = new BufferGeometry().setFromPoints(cameras.flatMap(edgesOf));
  }

  show(frame: watch.Frame | undefined): void {
    const { points } = this;
    const place = new Matrix4();
    const add = (position: body.Vector3 | undefined, colour: Color) => {
      if (!position || points.count === MOST_POINTS) return;
      points.setMatrixAt(points.count, place.setPosition(position.x, position.y, position.z));
      points.setColorAt(points.count++, colour);
    };
    points.count = 0;
    for (const { markers } of frame ? [...frame.actors, ...frame.props] : []) {
      for (const marker of markers) add(marker.position, NAMED);
    }
    for (const point of frame?.points ?? []) add(point, UNNAMED);
    points.instanceMatrix.needsUpdate = true;
    if (points.instanceColor) points.instanceColor.needsUpdate = true;
  }
}
