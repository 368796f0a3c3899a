#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "core/math/types.hpp"
#include "core/math/up_axis.hpp"

namespace sinew {

// OpenCV's lens models. Pixel (0, 0) is the centre of the top left pixel. "Ideal" coordinates are
// (x / z, y / z) in the camera's frame: x right, y down, z forward.
struct Lens {
  int width = 0;
  int height = 0;
  Vec2 focal = Vec2::Ones();
  Vec2 centre = Vec2::Zero();
  // k1, k2, p1, p2, k3, k4, k5, k6; with `fisheye`, k1 to k4.
  std::array<double, 8> distortion{};
  bool fisheye = false;

  Vec2 to_pixel(const Vec2& ideal) const;
  Vec2 to_ideal(const Vec2& pixel) const;
};

struct Camera {
  std::string name;
  Lens lens;
  Rigid3 camera_from_world;
  // What cv::VideoCapture opens; empty if the rig only describes the camera.
  std::string source;

  Vec3 position() const { return camera_from_world.inverse().translation; }
  // Nothing for a point that is behind the camera or outside its image.
  std::optional<Vec2> project(const Vec3& world) const;
};

struct Rig {
  std::vector<Camera> cameras;
  // Unknown for rigs from other programs.
  std::optional<UpAxis> up;
};

// The rig's own up axis, or else the one that its cameras hold their images upright against.
UpAxis up_axis_of(const Rig& rig);

// The same cameras in a world whose up is +Y.
Rig to_y_up(Rig rig);

}  // namespace sinew
