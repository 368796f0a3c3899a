#pragma once

#include <optional>

#include "core/math/types.hpp"

namespace sinew::client {

// A part of the window, in ImGui's pixels from its top left corner.
struct Viewport {
  Vec2 corner = Vec2::Zero();
  Vec2 size{1280, 720};

  Vec2 centre() const { return corner + size / 2; }
};

// What the scene is seen through. It looks along its -Z.
struct Eye {
  Rigid3 world_from_eye;
  // The height of what is seen, over its distance.
  double span = 1;
  double nearest_m = 0.05;
  Viewport viewport;

  // The far plane is at infinity.
  Eigen::Matrix4d clip_from_world() const {
    Eigen::Isometry3d eye_from_world(world_from_eye.rotation.conjugate());
    eye_from_world.translate(-world_from_eye.translation);
    Eigen::Matrix4d clip_from_eye = Eigen::Matrix4d::Zero();
    clip_from_eye(0, 0) = 2 / span * viewport.size.y() / viewport.size.x();
    clip_from_eye(1, 1) = 2 / span;
    clip_from_eye(2, 2) = clip_from_eye(3, 2) = -1;
    clip_from_eye(2, 3) = -2 * nearest_m;
    return clip_from_eye * eye_from_world.matrix();
  }

  double depth_of(const Vec3& point) const { return -(world_from_eye.inverse() * point).z(); }

  // Nothing for a point behind the eye.
  std::optional<Vec2> pixel_of(const Vec3& point) const {
    const Vec3 seen = world_from_eye.inverse() * point;
    if (seen.z() >= 0) return std::nullopt;
    return viewport.centre() + viewport.size.y() / (span * seen.z()) * Vec2(-seen.x(), seen.y());
  }

  // The move that takes a point across the picture by so many pixels.
  Vec3 dragged(const Vec3& point, const Vec2& pixels) const {
    return world_from_eye.rotation * Vec3(pixels.x(), -pixels.y(), 0) *
           (span * depth_of(point) / viewport.size.y());
  }
};

}  // namespace sinew::client
