#pragma once

#include <array>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/math/types.hpp"
#include "core/math/up_axis.hpp"

namespace sinew::inline core {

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

  // False for a camera of which only the size of its images is known.
  bool is_calibrated() const { return focal != Vec2::Ones(); }
  // From -0.5 to 0.5 across the image, and down it.
  Vec2 from_middle(const Vec2& pixel) const {
    return (pixel.array() + 0.5) / Eigen::Array2d(width, height).max(1) - 0.5;
  }
  Vec2 to_pixel(const Vec2& ideal) const;
  Vec2 to_ideal(const Vec2& pixel) const;
};

// What a live camera is asked for, beside its lens's size. What is absent is left as it is.
struct CaptureSettings {
  std::optional<double> rate;
  // A V4L2 code, such as "MJPG" or "GREY".
  std::string pixel_format;
  std::optional<double> exposure_s;
  // In the device's own steps.
  std::optional<int> gain;
  // Whether it waits for a pulse before each image.
  std::optional<bool> external_trigger;
  // Any other control of the device, by the name that `sinew cameras` lists.
  std::map<std::string, int> controls;
  // Through cv::VideoCapture, or not. If absent, whichever is better for the kind of source.
  std::optional<bool> uses_opencv;
  // `rate` was for a live source that a recording has replaced, and does not overrule that file's.
  bool rate_is_of_device = false;
  // Whether a recording is turned as its tag says. If absent, the lens's size decides.
  std::optional<bool> follows_rotation_tag;
};

enum class Lighting : std::uint8_t { kAutomatic, kDark, kLit };

// Whole pixels, from the top left one.
struct PixelBox {
  int x = 0;
  int y = 0;
  int width = 0;
  int height = 0;

  bool operator==(const PixelBox&) const = default;
};

struct Camera {
  std::string name;
  Lens lens;
  Rigid3 camera_from_world;
  // Where its images or centroids come from; empty if the rig only describes the camera.
  std::string source;
  CaptureSettings capture;
  // The grey level that a marker's pixels exceed. If absent, it is found for each image.
  std::optional<int> threshold;
  // A blob whose centre is in one of these is no marker.
  std::vector<PixelBox> masks;
  Lighting lighting = Lighting::kAutomatic;
  // In sRGB, from 0 to 1. A grey stands for any bright marker. If absent, it is found.
  std::optional<Vec3> marker_colour;
  // Of a rolling shutter: how much later the image's right edge is exposed than its left, and its
  // bottom than its top. An image's own time is that of its middle.
  Vec2 readout_s = Vec2::Zero();
  // When its recording starts, on any clock that is the same for all cameras.
  std::optional<double> offset_s;

  Vec3 position() const { return camera_from_world.inverse().translation; }
  // Nothing for a point that is behind the camera or outside its image.
  std::optional<Vec2> project(const Vec3& world) const;
};

struct Rig {
  std::vector<Camera> cameras;
  // Unknown for rigs from other programs.
  std::optional<UpAxis> up;
};

bool has_rolling_shutter(const Rig& rig);

// The highest of the cameras' rates that a second camera reaches too. That of the first camera
// which has it, as rates within 2% are one.
double rate_of_rig(std::span<const double> rates);

// The rig's own up axis, or else the one that its cameras hold their images upright against.
UpAxis up_axis_of(const Rig& rig);

// The same cameras in a world whose up is +Y.
Rig to_y_up(Rig rig);

}  // namespace sinew::inline core
