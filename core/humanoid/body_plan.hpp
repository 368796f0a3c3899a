#pragma once

#include "core/humanoid/limbs.hpp"

namespace sinew::inline core {

// The four limbs of a rig, from which the rest of it is found.
struct HumanoidPlan {
  // The first arm and the first leg are on one side.
  LimbPair arms, legs;
  // The highest node on the middle line: the head or something on it. kNoJoint if there is none.
  JointIndex crown = kNoJoint;
  Unlikeness cost;

  // From between the hips to between the shoulders.
  Vec3 trunk(const RigShape& rig, std::size_t pose) const {
    return arms.middle(rig, pose, 0) - legs.middle(rig, pose, 0);
  }
  // A node's place from between the shoulders, in the mean: towards the first limbs, up the trunk,
  // and along the cross product of those.
  Vec3 from_shoulders(const RigShape& rig, JointIndex node) const;
  double trunk_length(const RigShape& rig) const;
  int named() const;
  int hinted() const;
};

// The likeliest plan. Throws std::invalid_argument with the reason if even that is no humanoid's.
HumanoidPlan find_body_plan(const RigShape& rig);

}  // namespace sinew::inline core
