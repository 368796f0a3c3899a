#pragma once

#include <Eigen/Geometry>
#include <optional>
#include <vector>

#include "core/body/skeleton.hpp"

namespace sinew::inline core {

// How much of each joint's range an actor has shown. A fit finds a joint by how it turns.
class RangeOfMotion {
 public:
  void add(const Skeleton& skeleton, const Pose& pose) {
    shown_.resize(skeleton.size());
    for (JointIndex j = 1; j < skeleton.size(); ++j) {
      if (const auto place = skeleton[j].limits.fractions_of(pose.rotations[j]))
        shown_[j].extend(place->cwiseMax(-1).cwiseMin(1));
    }
  }

  // From 0 to 1, as the mean over its freedoms. Nothing for one that is fixed or has no limits.
  std::optional<double> share_of(const Skeleton& skeleton, JointIndex joint) const {
    const JointKind kind = skeleton[joint].kind;
    if (joint >= shown_.size() || shown_[joint].isEmpty() || kind == JointKind::kFixed) return {};
    const Vec3 shares = shown_[joint].sizes() / 2;
    return kind == JointKind::kHinge ? shares.x() : shares.mean();
  }

 private:
  std::vector<Eigen::AlignedBox3d> shown_;
};

}  // namespace sinew::inline core
