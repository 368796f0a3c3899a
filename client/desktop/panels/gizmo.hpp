#pragma once

#include <optional>

#include "client/desktop/panels/gesture.hpp"
#include "client/desktop/picture.hpp"

namespace sinew::client {

// Rings that turn a bone and arrows that move it, on the world's axes. A drag makes a key.
class Gizmo {
 public:
  // Draws it on the bone. True while the mouse is its own.
  bool work(Session& session, const Eye& eye, const Pick& bone);

 private:
  struct Grip {
    bool turns = false;
    int axis = 0;
    // How far the mouse goes for a radian, or for a metre.
    Vec2 pixels_per_unit = Vec2::Zero();
  };

  // These give the grip and the mouse's distance from it.
  std::pair<Grip, double> show_ring(const Eye& eye, const Vec3& centre, int axis) const;
  std::pair<Grip, double> show_arrow(const Eye& eye, const Vec3& centre, int axis) const;
  bool is_lit(bool turns, int axis) const {
    return grip_ && grip_->turns == turns && grip_->axis == axis;
  }

  Gesture gesture_;
  // That which is dragged, or else under the mouse.
  std::optional<Grip> grip_;
};

}  // namespace sinew::client
