#pragma once

#include <Eigen/Core>
#include <Eigen/Geometry>
#include <numbers>

namespace sinew::inline core {

using Vec2 = Eigen::Vector2d;
using Vec3 = Eigen::Vector3d;
using Mat3 = Eigen::Matrix3d;
using Quat = Eigen::Quaterniond;

inline constexpr double kPi = std::numbers::pi;

constexpr double radians(double angle_degrees) { return angle_degrees * kPi / 180; }
constexpr double degrees(double angle_radians) { return angle_radians * 180 / kPi; }
constexpr double square(double x) { return x * x; }

// Rises from 0 to 1 with level ends, and holds outside that range.
constexpr double ease(double t) {
  if (t <= 0) return 0;
  return t >= 1 ? 1 : t * t * (3 - 2 * t);
}

// A rotation followed by a translation. Name it `to_from_from`.
struct Rigid3 {
  Quat rotation = Quat::Identity();
  Vec3 translation = Vec3::Zero();

  Vec3 operator*(const Vec3& point) const { return rotation * point + translation; }
  Rigid3 operator*(const Rigid3& other) const {
    return {rotation * other.rotation, *this * other.translation};
  }
  Rigid3 inverse() const { return {rotation.conjugate(), -(rotation.conjugate() * translation)}; }
};

}  // namespace sinew::inline core
