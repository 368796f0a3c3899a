#pragma once

#include <optional>
#include <string>

#include "core/math/types.hpp"

namespace sinew::formats {

// A morph target whose weight follows a joint's angle or a muscle's activation.
struct MorphDriver {
  std::string morph;
  // One of the two: a HumanIK bone, or a leg muscle.
  std::string joint;
  std::string muscle;
  // The muscle's, into kSides.
  std::size_t side = 0;
  // In the T-pose's axes. With none, the angle is how far the bone has swung from the T-pose.
  std::optional<Vec3> axis;
  // Two different angles in radians, or activations, and the weights at them. Between them the
  // weight is linear, and beyond them it holds.
  Vec2 input{0, 1};
  Vec2 weight{0, 1};
  // Where it was stated, as in "line 4", for messages.
  std::string place;
};

}  // namespace sinew::formats
