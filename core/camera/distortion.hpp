#pragma once

#include <cmath>

#include "core/camera/camera.hpp"

namespace sinew::inline core {

// Where a lens puts an ideal point, before its focal length and centre.
inline Vec2 distort(const Lens& lens, const Vec2& p) {
  const auto& k = lens.distortion;
  const double r2 = p.squaredNorm();
  if (lens.fisheye) {
    const double r = std::sqrt(r2);
    if (r < 1e-12) return p;
    const double angle = std::atan(r);
    const double a2 = angle * angle;
    return p * (angle * (1 + a2 * (k[0] + a2 * (k[1] + a2 * (k[2] + a2 * k[3])))) / r);
  }
  const double gain =
      (1 + r2 * (k[0] + r2 * (k[1] + r2 * k[4]))) / (1 + r2 * (k[5] + r2 * (k[6] + r2 * k[7])));
  const double xy = 2 * p.x() * p.y();
  return {gain * p.x() + k[2] * xy + k[3] * (r2 + 2 * square(p.x())),
          gain * p.y() + k[3] * xy + k[2] * (r2 + 2 * square(p.y()))};
}

}  // namespace sinew::inline core
