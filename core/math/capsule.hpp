#pragma once

#include <algorithm>
#include <utility>

#include "core/math/types.hpp"

namespace sinew::inline core {

// All points within `radius` of a line segment.
struct Capsule {
  Vec3 from = Vec3::Zero();
  Vec3 to = Vec3::Zero();
  double radius = 0;

  Vec3 nearest_on_axis(const Vec3& point) const {
    const Vec3 along = to - from;
    return from +
           along * std::clamp(along.dot(point - from) / (along.squaredNorm() + 1e-18), 0.0, 1.0);
  }
  // Negative inside.
  double distance(const Vec3& point) const {
    return (point - nearest_on_axis(point)).norm() - radius;
  }
};

inline Capsule operator*(const Rigid3& transform, const Capsule& capsule) {
  return {transform * capsule.from, transform * capsule.to, capsule.radius};
}

// The point of each axis that is nearest to the other axis.
inline std::pair<Vec3, Vec3> nearest_on_axes(const Capsule& a, const Capsule& b) {
  const Vec3 u = a.to - a.from;
  const Vec3 v = b.to - b.from;
  const Vec3 apart = a.from - b.from;
  const double skewness = u.squaredNorm() * v.squaredNorm() - square(u.dot(v));
  const double along_a =
      skewness > 1e-14 ? (u.dot(v) * v.dot(apart) - v.squaredNorm() * u.dot(apart)) / skewness : 0;
  const Vec3 on_b = b.nearest_on_axis(a.from + u * std::clamp(along_a, 0.0, 1.0));
  return {a.nearest_on_axis(on_b), on_b};
}

}  // namespace sinew::inline core
