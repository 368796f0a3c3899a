#pragma once

#include <span>

#include "core/body/motion.hpp"

// What the edits of a motion share.
namespace sinew::inline core::animate {

// At any place among the frames, with a continuous velocity. It holds before and after them.
PoseFrame frame_at(const Motion& motion, double frame);

// The same for one joint in the world, for the cost of its ancestors.
Rigid3 joint_at(const Motion& motion, JointIndex joint, double frame);

void move(Pose& pose, const Rigid3& new_from_old);
// With its props.
void move(PoseFrame& frame, const Rigid3& new_from_old);

// Left for right, across the plane x = 0. The body's joints have HumanIK names.
void mirror(Motion& motion);

// A rotation about the vertical. At 0 a body faces +Z, and at a quarter turn +X.
Quat heading_rotation(double heading);
double heading_of(const Quat& rotation);

// Where a pose stands on the floor and which way it faces.
Rigid3 stance_of(const Pose& pose);

// From `from` at 0 to `to` at 1, with the contacts that the two share or that the nearer has.
PoseFrame mixed(const PoseFrame& from, const PoseFrame& to, double share);

// The move over the floor that lays the frames `moved` best on `still`, and their feet above all.
Rigid3 best_overlay(const Skeleton& skeleton, std::span<const PoseFrame> still,
                    std::span<const PoseFrame> moved);

// Bends a limb so that its end reaches a target, or points at it, by `weight` of the way. The end
// keeps its rotation in the world. `world_hinge` is the axis about which the middle joint flexes.
void bend_limb(const Skeleton& skeleton, const std::array<JointIndex, 3>& limb,
               const Vec3& world_hinge, const Vec3& target, double weight, Pose& pose);

}  // namespace sinew::inline core::animate
