#pragma once

#include "core/body/skeleton.hpp"

namespace sinew::inline core {

struct TwoBoneAngles {
  // Between the first bone and the line to the target.
  double lift = 0;
  // Of the second bone away from straight.
  double bend = 0;
};

// The triangle of two bones that spans `distance`, or comes nearest to it.
TwoBoneAngles two_bone_angles(double first_length, double second_length, double distance);

// The axis that a hinge flexes about, which is toward the middle of its range.
Vec3 flexion_axis(const Joint& hinge);

// Turns the ball joint `upper` and the hinge below it so that the joint after them lands on the
// target, with the knee or elbow toward `world_bend_direction`. A target out of reach is pointed
// at. The limb must be straight at rest. Limits are left to the caller.
void reach(const Skeleton& skeleton, JointIndex upper, const Vec3& world_target,
           const Vec3& world_bend_direction, Pose& pose);

}  // namespace sinew::inline core
