#pragma once

#include "core/body/motion.hpp"

// Joints that leave their places on their parents.
namespace sinew::inline core {

// Those that do so in any frame, in order.
std::vector<JointIndex> sliding_joints(const Motion& motion);

// The joint's offset with its shift.
Vec3 place_on_parent(const Skeleton& skeleton, const Pose& pose, JointIndex joint);

// Motions of one length and rate as one, sliding below a root named "Scene" that rests at the
// origin. A single motion stays as it is.
Motion under_one_root(std::vector<Motion> motions);

}  // namespace sinew::inline core
