#include "calibration/poses/setup.hpp"

#include "core/math/rotation.hpp"

namespace sinew::calibration {

Lens changed_lens(Lens lens, const CameraStep& step) {
  constexpr std::array kPowersOfFocal{2, 4, 1, 1, 6, 2, 4, 6};
  if (step[kFocal] != 0) {
    const double factor = std::exp(step[kFocal]);
    lens.focal *= factor;
    for (std::size_t i = 0; i < kPowersOfFocal.size() && !lens.fisheye; ++i) {
      for (int power = 0; power < kPowersOfFocal[i]; ++power) lens.distortion[i] *= factor;
    }
  }
  lens.focal.y() *= 1 + step[kAspect];
  lens.centre += step.segment<2>(kCentreX);
  for (int i = kDistortion; i < kReadout; ++i) lens.distortion[i - kDistortion] += step[i];
  return lens;
}

Vec3 CameraEstimate::ray(const Vec2& pixel) const {
  return camera_from_world.rotation.conjugate() * lens.to_ideal(pixel).homogeneous().normalized();
}

double CameraEstimate::error_px(const Vec2& pixel, const Vec3& point) const {
  constexpr double kFarOffPx = 1000;
  const Vec3 local = camera_from_world * point;
  const double error = (lens.to_pixel(local.hnormalized()) - pixel).norm();
  return local.z() > 1e-3 && error < kFarOffPx ? error : kFarOffPx;
}

void CameraEstimate::take(const CameraStep& step) {
  const Vec3 place = position() + step.segment<3>(kShiftX);
  const Quat rotation = small_rotation(step.segment<3>(kRotationX)) * camera_from_world.rotation;
  camera_from_world = {rotation, -(rotation * place)};
  clock.offset_s += step[kClockOffset];
  clock.drift += step[kClockDrift];
  lens = changed_lens(lens, step);
  readout_s += step.segment<2>(kReadout);
  moved += step;
}

}  // namespace sinew::calibration
