#pragma once

#include <cstdint>

#include "core/body/character.hpp"
#include "core/body/motion.hpp"

// The same motion in the form that a game or a file format wants.
namespace sinew::inline core {

// At another frame rate, from the same first frame to the nearest one to the end. What is too fast
// for that rate is filtered out.
Motion resampled(Motion motion, double rate);
// The same for a motion that has been through filter_for_rate().
Motion interpolated(const Motion& motion, double rate);

// The joint on the floor above the hips, which games move a character by; kNoJoint if there is
// none.
JointIndex root_bone(const Character& character);

// For each frame, the smooth move over the floor that takes the resting body to where it is.
std::vector<Rigid3> travel_of(const Motion& motion, JointIndex hips);

enum class Travel : std::uint8_t { kOnHips, kOnRoot, kRemoved };

// Takes the smoothed path and heading of the hips out of them, and gives those to the root bone or
// to nothing. Without a root bone, kOnRoot changes nothing.
void move_travel(Motion& motion, const Character& character, Travel travel);

// For formats in which only the root moves: the hips are the root, each part hangs from the one
// that it follows, and joints that do not move with the body are left out.
Motion rooted_at_hips(const Motion& motion, const Character& character);

}  // namespace sinew::inline core
