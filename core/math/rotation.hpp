#pragma once

#include <span>

#include "core/math/types.hpp"

namespace sinew::inline core {

inline Quat about(const Vec3& unit_axis, double angle) {
  return Quat(Eigen::AngleAxisd(angle, unit_axis));
}

// Between a rotation and its axis times its angle. The logarithm goes the short way.
Quat exp_rotation(const Vec3& axis_angle);
Vec3 log_rotation(const Quat& rotation);

// exp_rotation to second order and without trigonometry; never turns by half a circle or more.
inline Quat small_rotation(const Vec3& axis_angle) {
  return Quat(1, axis_angle.x() / 2, axis_angle.y() / 2, axis_angle.z() / 2).normalized();
}

// log_rotation to second order and without trigonometry.
inline Vec3 small_rotation_vector(const Quat& rotation) {
  return rotation.vec() * (rotation.w() < 0 ? -2 : 2);
}

// The matrix of `v.cross(...)`.
inline Mat3 skew(const Vec3& v) {
  Mat3 m;
  m << 0, -v.z(), v.y(), v.z(), 0, -v.x(), -v.y(), v.x(), 0;
  return m;
}

// Angles (z, x, y) with rotation = Rz Rx Ry: of all such triples, the one nearest to `previous`.
Vec3 zxy_angles(const Quat& rotation, const Vec3& previous);

// The rigid motion that takes `from` nearest to `to`, in the least-squares sense.
Rigid3 fit_rigid(std::span<const Vec3> from, std::span<const Vec3> to);

}  // namespace sinew::inline core
