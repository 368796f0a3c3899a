// A made-up motion, so that tests need no data.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { newFolder } from './sinew.mjs';

export const RATE = 60;
/** Along +Z, without a pause, so that a place tells a time. */
export const SPEED_M_PER_S = 1;

const limb = (side, names, offsets) =>
  names.reduceRight((below, name, i) => [[side + name, offsets[i], below]], [])[0];

function sideOf(side, x) {
  const arm = [
    [5 * x, 20, 0],
    [13 * x, 0, 0],
    [28 * x, 0, 0],
    [25 * x, 0, 0],
  ];
  const leg = [
    [9 * x, -5, 0],
    [0, -42, 0],
    [0, -41, 0],
    [0, -5, 13],
  ];
  return {
    arm: limb(side, ['Shoulder', 'Arm', 'ForeArm', 'Hand'], arm),
    leg: limb(side, ['UpLeg', 'Leg', 'Foot', 'ToeBase'], leg),
  };
}

const [left, right] = [sideOf('Left', 1), sideOf('Right', -1)];
const neck = limb(
  '',
  ['Neck', 'Head'],
  [
    [0, 24, 0],
    [0, 10, 0],
  ],
);
const chest = ['Spine1', [0, 18, 0], [neck, left.arm, right.arm]];
const hips = ['Hips', [0, 0, 0], [['Spine', [0, 10, 0], [chest]], left.leg, right.leg]];

/** Degrees about Z, X and Y. */
function anglesAt(timeS) {
  const swing = Math.sin(2 * Math.PI * timeS);
  return {
    Spine1: [0, 5, 12 * swing],
    Head: [5 * swing, 0, -10],
    LeftArm: [-65, 0, 30 * swing],
    RightArm: [50, 0, 30 * swing],
    LeftForeArm: [0, 0, -40],
    RightForeArm: [0, 0, 60],
    LeftUpLeg: [0, -25 * swing - 8, 0],
    RightUpLeg: [0, 25 * swing - 8, 0],
    LeftLeg: [0, 20 - 15 * swing, 0],
    RightLeg: [0, 20 + 15 * swing, 0],
  };
}

/** The path of a BVH file, `stride.bvh`, of a figure that strides along. */
export function writeStride(seconds = 120) {
  const names = [];
  function describe([name, offset, children]) {
    const channels = names.push(name) === 1 ? '6 Xposition Yposition Zposition' : '3';
    return [
      `${name === 'Hips' ? 'ROOT' : 'JOINT'} ${name}\n{\nOFFSET ${offset.join(' ')}`,
      `CHANNELS ${channels} Zrotation Xrotation Yrotation`,
      ...children.map(describe),
      children.length > 0 ? '}' : `End Site\n{\nOFFSET ${offset.map((v) => v / 2).join(' ')}\n}\n}`,
    ].join('\n');
  }
  const hierarchy = describe(hips);
  const frames = Array.from({ length: seconds * RATE }, (_, frame) => {
    const angles = anglesAt(frame / RATE);
    const place = [0, 93, (100 * SPEED_M_PER_S * frame) / RATE];
    return [...place, ...names.flatMap((name) => angles[name] ?? [0, 0, 0])]
      .map((v) => v.toFixed(3))
      .join(' ');
  });
  const motion = `MOTION\nFrames: ${frames.length}\nFrame Time: ${(1 / RATE).toFixed(8)}`;
  const path = join(newFolder(), 'stride.bvh');
  writeFileSync(path, `HIERARCHY\n${hierarchy}\n${motion}\n${frames.join('\n')}\n`);
  return path;
}
