#include "sim/characters/builds.hpp"
#include "sim/characters/skin_shapes.hpp"

namespace sinew::sim::builds {
namespace {

const Vec3 kShellColour(0.90, 0.90, 0.88);
const Vec3 kJointColour(0.24, 0.26, 0.31);
const Vec3 kAccentColour(0.96, 0.47, 0.16);
const Vec3 kVisorColour(0.07, 0.09, 0.13);

Skeleton mannequin_skeleton() {
  const std::vector<JointRow> rows{
      {"Hips", {0, 0.905, 0}},
      {"Spine", {0, 0.07, -0.02}},
      {"Spine1", {0, 0.15, 0}},
      {"Neck", {0, 0.31, 0}},
      {"Head", {0, 0.08, 0.02}, Vec3(0, 0.23, 0)},
      {"LeftShoulder", {0.04, 0.245, 0.02}},
      {"LeftArm", {0.195, -0.015, -0.02}},
      {"LeftForeArm", {0.28, 0, 0}},
      {"LeftHand", {0.27, 0, 0}},
      {"LeftUpLeg", {0.095, -0.07, 0}},
      {"LeftLeg", {0, -0.375, 0}},
      {"LeftFoot", {0, -0.375, 0}},
      {"LeftToeBase", {0, -0.06, 0.14}, Vec3(0, 0, 0.075)},
  };
  return skeleton_with(rows, 1.1);
}

struct MannequinPart {
  std::string_view bone;
  Vec3 from;
  double from_radius;
  Vec3 to;
  double to_radius;
  Vec3 colour;
  Vec3 scale = Vec3::Ones();
};

std::vector<MannequinPart> mannequin_parts() {
  const Vec3& shell = kShellColour;
  const Vec3& dark = kJointColour;
  const Vec3& accent = kAccentColour;
  const Vec3 at_joint = Vec3::Zero();
  const auto ball = [&](std::string_view bone, double radius) {
    return MannequinPart{bone, at_joint, radius, at_joint, radius, dark};
  };
  return {
      {"Hips", {0, 0.005, -0.005}, 0.108, {0, -0.07, 0}, 0.06, shell, {1.4, 0.8, 1}},
      {"Spine", {0, 0, 0.015}, 0.085, {0, 0.15, 0.01}, 0.095, dark, {1.25, 1, 0.95}},
      {"Spine1", {0, 0.06, 0.012}, 0.098, {0, 0.195, 0.012}, 0.138, shell, {1.42, 0.85, 0.92}},
      {"Spine1", {0, 0.19, 0.13}, 0.034, {0, 0.19, 0.13}, 0.034, accent, {1, 1, 0.4}},
      {"Neck", {0, -0.02, 0}, 0.052, {0, 0.09, 0.02}, 0.042, dark},
      {"Head", {0, 0.04, 0.035}, 0.07, {0, 0.125, 0.005}, 0.108, shell, {0.9, 1, 1.05}},
      {"Head",
       {-0.028, 0.108, 0.066},
       0.06,
       {0.028, 0.108, 0.066},
       0.06,
       kVisorColour,
       {1, 0.65, 1}},
      {"Head", {-0.09, 0.105, 0}, 0.034, {0.09, 0.105, 0}, 0.034, accent, {0.45, 1, 1}},
      {"LeftShoulder", {0.05, 0, -0.015}, 0.052, {0.17, -0.012, -0.02}, 0.05, dark},
      {"LeftArm", {0.005, 0.004, 0}, 0.071, {0.06, 0.004, 0}, 0.061, accent},
      {"LeftArm", {0.1, 0, 0}, 0.054, {0.225, 0, 0}, 0.043, shell},
      ball("LeftForeArm", 0.041),
      {"LeftForeArm", {0.07, 0, 0}, 0.051, {0.225, 0, 0}, 0.034, shell},
      ball("LeftHand", 0.029),
      {"LeftHand", {0.045, 0, 0}, 0.038, {0.085, 0, 0}, 0.05, shell, {0.8, 0.48, 1}},
      ball("LeftUpLeg", 0.072),
      {"LeftUpLeg", {0.004, -0.095, 0.005}, 0.083, {0, -0.305, 0}, 0.057, shell},
      ball("LeftLeg", 0.052),
      {"LeftLeg", {0, -0.005, 0.04}, 0.036, {0, -0.035, 0.042}, 0.03, accent, {1, 1, 0.6}},
      {"LeftLeg", {0, -0.1, -0.008}, 0.063, {0, -0.32, 0}, 0.039, shell},
      ball("LeftFoot", 0.037),
      {"LeftFoot", {0, -0.038, -0.018}, 0.046, {0, -0.051, 0.11}, 0.033, shell, {1.15, 1, 1}},
      {"LeftFoot", {0, -0.073, -0.02}, 0.048, {0, -0.073, 0.105}, 0.048, dark, {1.1, 0.25, 1}},
      {"LeftToeBase", {0, 0.0038, 0}, 0.048, {0, -0.001, 0.035}, 0.04, accent, {1.05, 0.6, 1}},
  };
}

}  // namespace

Character mannequin() {
  Character character{"Mannequin", mannequin_skeleton()};
  for (const MannequinPart& row : mannequin_parts()) {
    add_part(character, {character.skeleton.index_of(row.bone), row.from, row.to, row.from_radius,
                         row.to_radius, row.scale, row.colour});
  }
  const Skeleton& skeleton = character.skeleton;
  for (JointIndex j = 0; j < skeleton.size(); ++j) {
    const Segment& segment = template_of(skeleton).segments[j];
    if (segment.role == SegmentRole::kFinger && segment.side > 0)
      add_part(character,
               {j, Vec3::Zero(), skeleton.bone(j), 0.012, 0.0105, Vec3::Ones(), kJointColour});
  }
  return character;
}

}  // namespace sinew::sim::builds
