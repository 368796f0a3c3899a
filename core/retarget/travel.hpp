#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/body/character.hpp"
#include "core/body/motion.hpp"

namespace sinew::inline core {

// Root motion: a body's way over the ground, apart from its pose.

// The joint on the floor above the hips, which games move a character by; kNoJoint if there is
// none.
JointIndex root_bone(const Character& character);

// The move over the floor from a motion's first frame to its last.
Rigid3 lap_of(const Motion& motion, JointIndex hips);

// For each frame, the smooth move over the floor that takes the resting body to where it is. That
// of a cycle closes too, and is a straight line unless the cycle turns.
std::vector<Rigid3> travel_of(const Motion& motion, JointIndex hips);

enum class Travel : std::uint8_t { kOnHips, kOnRoot, kRemoved };

struct TravelOptions {
  Travel travel = Travel::kOnHips;
  // The first frame stands at the origin and faces +Z.
  bool at_origin = false;
  // Travel includes the height of what the feet stand on, as on stairs.
  bool climbs = false;
};

// Takes the smoothed path and heading of the hips out of them, and gives those to the root bone or
// to nothing. Without a root bone, kOnRoot leaves them. Gives new_from_old for each frame, which is
// empty if the body is where it was. To go along with another body, pass that one's as `along`.
std::vector<Rigid3> move_travel(Motion& motion, const Character& character,
                                const TravelOptions& options, std::span<const Rigid3> along = {});

}  // namespace sinew::inline core
