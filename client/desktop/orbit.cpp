#include "client/desktop/orbit.hpp"

#include <algorithm>

#include "core/math/rotation.hpp"

namespace sinew::view {
namespace {

// The height of what is seen, over its distance: a lens of 34 degrees.
constexpr double kViewSpan = 0.61;

}  // namespace

void Orbit::turn(const Vec2& drag) {
  yaw -= kPi * drag.x();
  pitch = std::clamp(pitch + kPi * drag.y(), radians(-10), radians(89));
}

void Orbit::pan(const Vec2& drag) {
  target += kViewSpan * distance_m * (world_from_view() * Vec3(-drag.x(), drag.y(), 0));
}

void Orbit::zoom(double clicks) {
  distance_m = std::clamp(distance_m * std::pow(0.88, clicks), 0.3, 80.0);
}

Mat3 Orbit::world_from_view() const {
  return (about(Vec3::UnitY(), yaw) * about(Vec3::UnitX(), -pitch)).toRotationMatrix();
}

Vec3 Orbit::eye() const { return target + distance_m * world_from_view().col(2); }

Eigen::Matrix4d Orbit::clip_from_world(const Vec2& window) const {
  Eigen::Isometry3d view_from_world(world_from_view().transpose());
  view_from_world.translate(-eye());
  // The far plane is at infinity.
  const double nearest_m = 0.03 * distance_m;
  Eigen::Matrix4d clip_from_view = Eigen::Matrix4d::Zero();
  clip_from_view(0, 0) = 2 / kViewSpan * window.y() / window.x();
  clip_from_view(1, 1) = 2 / kViewSpan;
  clip_from_view(2, 2) = clip_from_view(3, 2) = -1;
  clip_from_view(2, 3) = -2 * nearest_m;
  return clip_from_view * view_from_world.matrix();
}

std::optional<Vec2> Orbit::pixel_of(const Vec3& point, const Vec2& window) const {
  const Eigen::Vector4d clip = clip_from_world(window) * point.homogeneous();
  if (clip.w() <= 0) return std::nullopt;
  return Vec2(1 + clip.x() / clip.w(), 1 - clip.y() / clip.w()).cwiseProduct(window) / 2;
}

}  // namespace sinew::view
