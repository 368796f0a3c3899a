#pragma once

#include <cstdint>
#include <vector>

#include "core/camera/camera.hpp"

namespace sinew::calibration {

// The numbers that describe a camera, as small changes to what it is now.
enum CameraTerm : std::uint8_t {
  kRotationX,  // About its own axes.
  kRotationY,
  kRotationZ,
  kShiftX,  // Of its position, in the world.
  kShiftY,
  kShiftZ,
  kClockOffset,
  kClockDrift,
  kFocal,  // The logarithm of a factor on both focal lengths.
  kAspect,
  kCentreX,
  kCentreY,
  kDistortion  // The first of five, in the lens's order.
};
// Across, then down.
inline constexpr int kReadout = kDistortion + 5;
inline constexpr int kCameraTerms = kReadout + 2;

using CameraStep = Eigen::Matrix<double, kCameraTerms, 1>;

// What a camera's stamps read at the rig's time.
struct CameraClock {
  double offset_s = 0;
  double drift = 0;

  double reading(double time_s) const { return time_s + offset_s + drift * time_s; }
};

// A camera as the calibration has it so far.
struct CameraEstimate {
  Lens lens;
  Rigid3 camera_from_world;
  CameraClock clock;
  // The sum of the steps taken.
  CameraStep moved = CameraStep::Zero();
  // Of one coordinate of one of its pixels.
  double noise_px = 1;
  // As in Camera.
  Vec2 readout_s = Vec2::Zero();

  Vec3 position() const { return camera_from_world.inverse().translation; }
  // In the world, of unit length.
  Vec3 ray(const Vec2& pixel) const;
  // From a pixel to the image of a point; very large for a point behind the camera.
  double error_px(const Vec2& pixel, const Vec3& point) const;
  void take(const CameraStep& step);
};

// In the rig's order.
using Setup = std::vector<CameraEstimate>;

// A change of focal length alone leaves the distortion of an ordinary lens the same in pixels.
Lens changed_lens(Lens lens, const CameraStep& step);

}  // namespace sinew::calibration
