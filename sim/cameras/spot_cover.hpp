#pragma once

#include <algorithm>
#include <cmath>

#include "core/math/types.hpp"
#include "sim/volume.hpp"

namespace sinew::sim {

inline std::uint8_t to_grey(double level) { return std::lround(std::clamp(level, 0.0, 255.0)); }

// The share of each pixel's light that comes from a marker, through a slightly soft lens.
class SpotCover {
 public:
  SpotCover(const Spot& spot, int width, int height)
      : spot_(spot),
        steps_(1 + static_cast<int>(std::min(spot.sweep_px.norm() / kSweepStepPx, kMostSteps))) {
    const Eigen::Array2d reach = spot.radius_px + (kBlurPx + spot.sweep_px.array().abs()) / 2;
    const Eigen::Array2d from = (spot.pixel.array() - reach).ceil().max(0);
    const Eigen::Array2d to =
        (spot.pixel.array() + reach).floor().min(Eigen::Array2d(width - 1, height - 1));
    left = static_cast<int>(from.x());
    top = static_cast<int>(from.y());
    right = static_cast<int>(to.x());
    bottom = static_cast<int>(to.y());
  }

  double at(int x, int y) const {
    double cover = 0;
    for (int step = 0; step < steps_; ++step) {
      const double distance_px =
          (Vec2(x, y) - spot_.pixel - ((step + 0.5) / steps_ - 0.5) * spot_.sweep_px).norm();
      // The near edge less the far one, which dims a spot that is smaller than the blur.
      cover += ease(0.5 + (spot_.radius_px - distance_px) / kBlurPx) -
               ease(0.5 - (spot_.radius_px + distance_px) / kBlurPx);
    }
    return cover / steps_;
  }

  // The pixels that it reaches.
  int left, top, right, bottom;

 private:
  // The width over which the lens spreads a sharp edge.
  static constexpr double kBlurPx = 3;
  // A moving marker is the mean of discs this far apart.
  static constexpr double kSweepStepPx = 0.75;
  static constexpr double kMostSteps = 64;

  Spot spot_;
  int steps_;
};

}  // namespace sinew::sim
