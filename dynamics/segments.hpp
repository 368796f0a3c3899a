#pragma once

#include <span>
#include <vector>

#include "core/body/skeleton.hpp"

namespace sinew::dynamics {

// A rigid part of a body, in the frame of its bone.
struct BodySegment {
  JointIndex bone = 0;
  double mass_kg = 0;
  Vec3 centre = Vec3::Zero();
  // About the centre, in kg m².
  Mat3 inertia = Mat3::Zero();
};

// The segments of an actor's skeleton, parents first and the root among them. Each takes a person's
// proportions for its role, and together they weigh `mass_kg`. A person has 16: the neck goes with
// the head, the clavicles with the chest, and fingers and toes with the hands and feet.
std::vector<BodySegment> body_segments(const Skeleton& figure, double mass_kg);

Vec3 centre_of_mass(std::span<const BodySegment> segments,
                    std::span<const Placement> world_from_joint);

// Of an adult of this size and of average build. It may well be a fifth off.
double typical_mass_kg(const Skeleton& figure);

}  // namespace sinew::dynamics
