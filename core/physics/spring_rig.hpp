#pragma once

#include <map>
#include <vector>

#include "core/body/character.hpp"
#include "core/body/skeleton_template.hpp"

namespace sinew::inline core {

// VRM's settings of a joint, which mean what they do in its reference step at 60 Hz.
struct SpringSettings {
  // The speeds, in m/s, that each step adds: along the bone's own direction, and in the world.
  double stiffness = 1;
  Vec3 gravity = Vec3::Zero();
  // The share of its speed that a tail loses in a step.
  double drag = 0.5;
  // Of the ball at the tail, which colliders push.
  double radius_m = 0;
};

// The bones of a character that swing by themselves.
struct SpringRig {
  struct Bone {
    // From the joint. It is never zero.
    Vec3 tail = Vec3::Zero();
    SpringSettings feel;
    // The joint whose own movement sets nothing swinging, if any.
    JointIndex centre = kNoJoint;
    // Into `colliders`.
    std::vector<std::size_t> colliders;
    bool above_floor = false;
  };

  // Makes a joint swing, with all below it, as VRM 0.x does: each aims at its first child, and a
  // leaf 7 cm further on. All but their tails is as in `like`.
  void add_tree(const Skeleton& skeleton, JointIndex root, const Bone& like);
  // A bone of no length has no direction, and is left out.
  void add(JointIndex joint, Bone bone);

  std::map<JointIndex, Bone> bones;
  // One whose bone is kNoJoint stands in the world.
  std::vector<SegmentCapsule> colliders;
};

}  // namespace sinew::inline core
