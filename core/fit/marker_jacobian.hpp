#pragma once

#include "core/fit/shape_prior.hpp"
#include "core/math/rotation.hpp"

namespace sinew::inline core {

// How a marker moves with the unknowns of an actor's fit. Each block is for three of them, from its
// index on.
struct MarkerJacobian {
  using Blocks = std::vector<std::pair<Eigen::Index, Mat3>>;

  // A rotation of each joint about the world's axes, and last the root's shift.
  Blocks by_pose;
  // As ShapeIndex has them.
  Blocks by_shape;

  MarkerJacobian(const Actor& actor, std::span<const Placement> world, std::size_t marker) {
    const Skeleton& skeleton = actor.skeleton;
    const JointIndex bone = actor.markers[marker].bone;
    const Vec3 place = world[bone] * actor.markers[marker].offset;
    by_pose = {{ShapeIndex::joint(skeleton.size()), Mat3::Identity()}};
    by_shape = {{ShapeIndex{skeleton.size()}.marker(marker), world[bone].rotation}};
    for (JointIndex j = bone; j != kNoJoint; j = skeleton[j].parent) {
      by_pose.emplace_back(ShapeIndex::joint(j), skew(world[j].position - place));
      if (j > 0) by_shape.emplace_back(ShapeIndex::joint(j), world[skeleton[j].parent].rotation);
    }
  }
};

}  // namespace sinew::inline core
