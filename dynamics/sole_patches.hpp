#pragma once

#include <vector>

#include "core/body/motion.hpp"
#include "core/math/capsule.hpp"

namespace sinew::dynamics {

// Where a foot can press on the ground.
struct SolePatch {
  // Under the heel, the ball and the tip of the toes, at the height of the sole's lowest point.
  Vec3 heel, ball, tip;
  bool loaded = false;

  Vec3 middle() const { return (heel + tip) / 2; }
  // What can bear the whole body, which the tips of the toes cannot.
  Capsule sole() const { return {heel + 0.15 * (ball - heel), ball, 0.04}; }
  // The point of the sole that is nearest to this one.
  Vec3 nearest(const Vec3& point) const;
};

// One for each of legs_of().
using SolePatches = std::vector<SolePatch>;

// For each frame. A foot is loaded in its contacts, and for as long as its toes push off.
std::vector<SolePatches> find_sole_patches(const Motion& motion);

}  // namespace sinew::dynamics
