#pragma once

#include <vector>

#include "core/retarget/shape/anatomy.hpp"

namespace sinew::inline core {

// The character in VRM's T-pose: arms and fingers along X, palms down, legs down, feet on the
// floor. A bone that is already near enough stays as it was modelled, so a rig that rests in a
// T-pose keeps its rest pose. Throws std::invalid_argument if the character lacks a main bone.
Pose t_pose(const Character& character);

// The T-pose in which the limbs of any two rigs point exactly alike, as world_from_joint for each
// part of the body. The trunk is as at rest.
std::vector<Rigid3> straight_pose(const Skeleton& skeleton, const Anatomy& anatomy);

}  // namespace sinew::inline core
