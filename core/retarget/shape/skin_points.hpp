#pragma once

#include <vector>

#include "core/retarget/shape/anatomy.hpp"

namespace sinew::inline core {

struct SkinPoint {
  // In the world, at rest.
  Vec3 position = Vec3::Zero();
  // The joint that weighs most on it, and the part of the body that carries that joint, if any.
  // A twist bone counts as its forearm.
  JointIndex joint = 0;
  JointIndex part = kNoJoint;
};

// By joint, as SkinPoint::part.
std::vector<JointIndex> carrying_parts(const Skeleton& skeleton, const Anatomy& anatomy);

JointIndex heaviest_joint(const Skin::Vertex& vertex);

// Some thousands of points, evenly over the surface, so that fine meshing counts for nothing.
std::vector<SkinPoint> sample_skin(const Skin& skin, const Skeleton& skeleton,
                                   const Anatomy& anatomy);

// Vertices without triangles, on the character's capsules.
Skin skin_of_parts(const Character& character);

// Unit vectors, evenly over the sphere. The first points straight down.
std::vector<Vec3> even_directions(std::size_t count);

}  // namespace sinew::inline core
