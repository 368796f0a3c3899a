#pragma once

#include "client/desktop/eye.hpp"

namespace sinew::client {

// A camera that circles a target and stays upright.
struct Orbit {
  Vec3 target{0, 1.0, 0};
  // About +Y; at 0 the eye is on the target's +Z side.
  double yaw = radians(35);
  double pitch = radians(10);
  double distance_m = 4.8;

  // Drags are in shares of the window's height, with y down.
  void rotate(const Vec2& drag);
  void pan(const Vec2& drag);
  // Towards the target, by clicks of a wheel.
  void zoom(double clicks);

  // The view's axes are x right, y up and z towards the eye.
  Mat3 world_from_view() const;
  Vec3 eye() const;
  Eye eye_in(const Viewport& viewport) const;
};

}  // namespace sinew::client
