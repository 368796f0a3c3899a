#pragma once

#include <cmath>

#include "core/math/rotation.hpp"

// Small geometry that the parts of the retargeter share.
namespace sinew::inline core {

// The shortest turn from one direction to another. Neither need have unit length.
inline Quat shortest_arc(const Vec3& from, const Vec3& to) {
  const double lengths = std::sqrt(from.squaredNorm() * to.squaredNorm());
  if (lengths < 1e-18) return Quat::Identity();
  const double w = lengths + from.dot(to);
  if (w < 1e-12 * lengths) return about(from.unitOrthogonal(), kPi);
  const Vec3 axis = from.cross(to);
  return Quat(w, axis.x(), axis.y(), axis.z()).normalized();
}

inline double radians_apart(const Vec3& a, const Vec3& b) {
  return std::atan2(a.cross(b).norm(), a.dot(b));
}

// From `a` at 0 to `b` at 1, the short way and without trigonometry.
inline Quat mix_rotations(const Quat& a, const Quat& b, double share) {
  return Quat((1 - share) * a.coeffs() + std::copysign(share, a.dot(b)) * b.coeffs()).normalized();
}

// The part of a rotation that is about X, from -pi to pi.
inline double twist_about_x(const Quat& rotation) {
  return 2 * std::atan2(rotation.w() < 0 ? -rotation.x() : rotation.x(), std::abs(rotation.w()));
}

// 0 up to `excess` = 0, and then rising without a corner to within `margin` of `excess`.
inline double soft_excess(double excess, double margin) {
  return excess > 0 ? square(excess) / (excess + margin) : 0;
}

// 1 up to `near`, and 0 from `far` on.
inline double closeness(double distance, double near, double far) {
  return 1 - ease((distance - near) / (far - near));
}

// Where the arm of that side points in a T-pose.
inline Vec3 outward(std::size_t side) { return {side == 0 ? 1.0 : -1.0, 0, 0}; }

inline Vec3 level_part(const Vec3& vector) { return {vector.x(), 0, vector.z()}; }

}  // namespace sinew::inline core
