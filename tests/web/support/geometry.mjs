// Where the stream says that joints and skin are, worked out apart from the viewer's code.
import assert from 'node:assert/strict';

export const xyz = ({ x = 0, y = 0, z = 0 } = {}) => [x, y, z];
export const plus = (a, b, times = 1) => a.map((value, i) => value + times * b[i]);
export const distance = (a, b) => Math.hypot(...plus(a, b, -1));

export function assertNear(drawn, wanted, metres, what = 'it') {
  assert.ok(
    drawn && distance(drawn, wanted) <= metres,
    `${what} is at ${drawn}, and not at ${wanted}`,
  );
}

/** By Rodrigues' formula. The turn is axis times angle, in hundredths of a degree. */
function turned(point, turn) {
  const size = Math.hypot(...turn);
  if (size === 0) return point;
  const angle = (size * Math.PI) / 18000;
  const [x, y, z] = turn.map((value) => value / size);
  const across = ([a, b, c]) => [y * c - z * b, z * a - x * c, x * b - y * a];
  return plus(
    plus(point, across(point), Math.sin(angle)),
    across(across(point)),
    1 - Math.cos(angle),
  );
}

/** A point of a joint's frame in the world. The skeleton and the pose are the server's JSON. */
export function inWorld(skeleton, pose, joint, point = [0, 0, 0]) {
  const { parent, offset } = skeleton.joints[joint];
  const own = turned(point, pose.rotations.slice(3 * joint, 3 * joint + 3));
  if (parent < 0) return plus(own, xyz(pose.root_position));
  const shift = pose.shifts.find((each) => each.joint === joint)?.by;
  return inWorld(skeleton, pose, parent, plus(plus(own, xyz(offset)), xyz(shift)));
}

export function skinVertex({ skeleton, skin }, pose, vertex) {
  const restOf = (joint) =>
    joint < 0
      ? [0, 0, 0]
      : plus(restOf(skeleton.joints[joint].parent), xyz(skeleton.joints[joint].offset));
  const atRest = skin.positions.slice(3 * vertex, 3 * vertex + 3);
  return skin.joints.slice(4 * vertex, 4 * vertex + 4).reduce(
    (sum, joint, i) => {
      const moved = inWorld(skeleton, pose, joint, plus(atRest, restOf(joint), -1));
      return plus(sum, moved, skin.weights[4 * vertex + i]);
    },
    [0, 0, 0],
  );
}
