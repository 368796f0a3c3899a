#pragma once

#include <array>
#include <map>
#include <string>

#include "core/math/types.hpp"

namespace sinew::inline core {

// How far each finger is closed, the thumb first: 0 is flat and 1 a fist.
using HandPose = std::array<double, 5>;
inline constexpr HandPose kRelaxedHand{0.2, 0.19, 0.24, 0.29, 0.33};
inline constexpr HandPose kGrippingHand{0.75, 0.66, 0.7, 0.72, 0.74};

// How strongly each kind of contact is kept, from 0 to 1. Skin stays out of the floor and the body
// whatever they are, and feet stay planted.
struct ContactStrengths {
  double ground = 1;
  double self = 1;
  double props = 1;
  double actors = 1;
};

// What an animator adjusts for one character. Lengths are the character's, in metres.
struct CharacterProfile {
  // By HumanIK name: a further rotation of the bone and what hangs from it, about the axes that the
  // world has in a T-pose.
  std::map<std::string, Quat, std::less<>> offsets;
  // Added to the distance between the feet.
  double stance_width = 0;
  // How far the arms are raised from the body, in radians.
  double arm_spacing = 0;
  // From 0, for arms that point as the actor's do, to 1, for hands that go where the actor's are.
  double reach = 0;
  // Of a sole that the mesh lacks.
  double sole_height = 0;
  ContactStrengths strengths;
  // For fingers that the source does not move.
  HandPose hand = kRelaxedHand;
};

}  // namespace sinew::inline core
