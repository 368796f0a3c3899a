#include "client/desktop/orbit.hpp"

#include <algorithm>

#include "core/math/rotation.hpp"

namespace sinew::client {
namespace {

// The height of what is seen, over its distance: a lens of 34 degrees.
constexpr double kViewSpan = 0.61;

}  // namespace

void Orbit::rotate(const Vec2& drag) {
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

Eye Orbit::eye_in(const Viewport& viewport) const {
  return {{Quat(world_from_view()), eye()}, kViewSpan, 0.03 * distance_m, viewport};
}

}  // namespace sinew::client
