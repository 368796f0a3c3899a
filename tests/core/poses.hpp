#pragma once

#include "core/body/skeleton.hpp"
#include "core/math/random.hpp"
#include "core/math/rotation.hpp"
#include "tests/support/namespaces.hpp"

namespace sinew::test {

// With each joint at up to that share of its range.
inline Pose random_pose(const Skeleton& skeleton, Random& random, double reach) {
  Pose pose{random.normal3(), {random.rotation()}};
  for (JointIndex j = 1; j < skeleton.size(); ++j) {
    const auto any = [&] { return random.uniform(-reach, reach); };
    const auto [twist, side, third] = std::array{any(), any(), any()};
    pose.rotations.push_back(skeleton[j].kind == JointKind::kFixed
                                 ? Quat::Identity()
                                 : skeleton[j].limits.at(twist, side, third));
  }
  return pose;
}

// The pose after moving each freedom by its entry: the root's shift, then each joint's rotation.
inline Pose moved(const Skeleton& skeleton, Pose pose, const Eigen::VectorXd& step) {
  pose.root_position += step.head<3>();
  for (JointIndex j = 0; j < skeleton.size(); ++j) {
    Vec3 rotation = step.segment<3>(3 * static_cast<Eigen::Index>(j) + 3);
    if (skeleton[j].kind == JointKind::kHinge) rotation = skeleton[j].limits.axis() * rotation.x();
    if (skeleton[j].kind != JointKind::kFixed)
      pose.rotations[j] = small_rotation(rotation) * pose.rotations[j];
  }
  return pose;
}

inline double furthest_joint(const Skeleton& skeleton, const Pose& a, const Pose& b) {
  double furthest = 0;
  for (JointIndex j = 0; j < skeleton.size(); ++j) {
    furthest = std::max(furthest, (world_from_joint(skeleton, a, j).translation -
                                   world_from_joint(skeleton, b, j).translation)
                                      .norm());
  }
  return furthest;
}

}  // namespace sinew::test
