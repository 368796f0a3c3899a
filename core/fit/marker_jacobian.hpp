#pragma once

#include "core/fit/shape_prior.hpp"
#include "core/math/rotation.hpp"

namespace sinew::inline core {

// How a marker moves with the unknowns of an actor's fit. Each block is for three of them, from its
// index on.
struct MarkerJacobian {
  using Blocks = std::vector<std::pair<Eigen::Index, Mat3>>;
  static constexpr std::size_t kUsualBlocks = 12;

  // A rotation of each joint about the world's axes, and last the root's shift.
  Blocks by_pose;
  // As ShapeIndex has them.
  Blocks by_shape;

  // Its skin must be as bind_skin() leaves it.
  MarkerJacobian(const Actor& actor, const ShapeIndex& index, std::span<const Placement> world,
                 std::size_t m) {
    const Skeleton& skeleton = actor.skeleton;
    const WornMarker& marker = actor.markers[m];
    const Mat3& own = world[marker.bone].rotation;
    by_pose.reserve(kUsualBlocks);
    by_shape.reserve(kUsualBlocks);
    Vec3 place = world[marker.bone] * marker.offset;
    Mat3 by_offset = own;
    Vec3 on_parent = Vec3::Zero();
    double parents_share = 0;
    Eigen::Index at = index.shares[m];
    for (const SkinLink& link : marker.skin.links) {
      const Mat3& other = world[linked_bone(skeleton, marker.bone, link)].rotation;
      const Vec3 apart = (other - own) * link.lever;
      place += link.share * apart;
      by_offset += link.share * (other - own);
      by_shape.emplace_back(at++, apart * Vec3::UnitX().transpose());
      if (link.joint == marker.bone) {
        on_parent = other * link.lever;
        parents_share = link.share;
      } else {
        by_pose.emplace_back(ShapeIndex::joint(link.joint), -link.share * skew(other * link.lever));
        by_shape.emplace_back(ShapeIndex::joint(link.joint), link.share * (own - other));
      }
    }
    by_pose.emplace_back(ShapeIndex::joint(skeleton.size()), Mat3::Identity());
    by_shape.emplace_back(index.marker(m), by_offset);
    for (JointIndex j = marker.bone; j != kNoJoint; j = skeleton[j].parent) {
      const Vec3 unmoved = (j == marker.bone ? parents_share : 0) * on_parent;
      by_pose.emplace_back(ShapeIndex::joint(j), skew(world[j].position - place + unmoved));
      if (j > 0) by_shape.emplace_back(ShapeIndex::joint(j), world[skeleton[j].parent].rotation);
    }
  }
};

}  // namespace sinew::inline core
