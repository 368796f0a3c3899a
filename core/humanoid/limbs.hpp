#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <vector>

#include "core/humanoid/rig_shape.hpp"

namespace sinew::inline core {

enum class LimbKind : std::uint8_t { kArm, kLeg };

// How unlike a human a choice of joints is, as a negative logarithm of its likelihood.
struct Unlikeness {
  // From proportions alone.
  double shape = 0;
  // From names, hints, skin and size. These rank the choices, and cannot make a rig a humanoid.
  double other = 0;

  double total() const { return shape + other; }
  Unlikeness operator+(const Unlikeness& more) const {
    return {shape + more.shape, other + more.other};
  }
};

// For a ratio that is typically `usual`, give or take a factor of exp(`spread`).
inline double ratio_cost(double ratio, double usual, double spread) {
  return square(std::log(std::max(ratio, 1e-3) / usual) / spread) / 2;
}

struct LimbChoice {
  // Shoulder, elbow and wrist, or hip, knee and ankle.
  std::array<JointIndex, 3> joints{};
  std::array<double, 2> lengths{};
  // How many of the joints have a fitting name, and how many a hint.
  int named = 0;
  int hinted = 0;
  Unlikeness cost;

  double length() const { return lengths[0] + lengths[1]; }
};

// Both arms or both legs, in no particular order.
struct LimbPair {
  std::array<LimbChoice, 2> limbs;
  Unlikeness cost;

  double length() const { return (limbs[0].length() + limbs[1].length()) / 2; }
  // Halfway between the two limbs' joints of that number.
  Vec3 middle(const RigShape& rig, std::size_t pose, std::size_t joint) const {
    return (rig.at(pose, limbs[0].joints[joint]) + rig.at(pose, limbs[1].joints[joint])) / 2;
  }
  // From the second limb's root to the first's.
  Vec3 across(const RigShape& rig, std::size_t pose) const {
    return rig.at(pose, limbs[0].joints[0]) - rig.at(pose, limbs[1].joints[0]);
  }
  JointIndex fork(const RigShape& rig) const {
    return rig.fork_of(limbs[0].joints[0], limbs[1].joints[0]);
  }
  bool holds(const RigShape& rig, JointIndex node) const;
};

// The HumanIK name of a limb's joint.
std::string limb_bone_name(LimbKind kind, std::size_t side, std::size_t joint);

// The few hundred likeliest single limbs.
std::vector<LimbChoice> limb_choices(const RigShape& rig, LimbKind kind);

// The few likeliest pairs, the best first.
std::vector<LimbPair> limb_pairs(const RigShape& rig, LimbKind kind);

}  // namespace sinew::inline core
