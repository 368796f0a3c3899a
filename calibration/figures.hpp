#pragma once

#include <string>

#include "calibration/coverage.hpp"
#include "calibration/poses/moments.hpp"

namespace sinew::calibration {

// Distances in the image from observations to the points that all cameras together find.
struct PixelErrors {
  std::size_t count = 0;
  double median_px = 0;
  double p95_px = 0;
  // Of those that are no outliers.
  double rms_px = 0;
  double outlier_share = 0;
  // The median over the last of the recording, which tells of a camera that moved during it.
  double late_px = 0;
};

// From errors in the order of time.
PixelErrors summarise_errors(std::vector<double> errors_px);

// A known length on the target, as the cameras measure it with no regard to that.
struct LengthFigures {
  std::string name;
  double stated_m = 0;
  double median_m = 0;
  // The median and the 95th percentile of the size of the error.
  double error_m = 0;
  double p95_error_m = 0;
};

// How well a rig measures a target.
struct Measures {
  std::size_t moments = 0;
  PixelErrors errors;
  std::vector<PixelErrors> cameras;
  // The longest last. None for a single point.
  std::vector<LengthFigures> lengths;
};

Measures measure(std::span<const Moment> moments, std::size_t cameras, const Target& target);

}  // namespace sinew::calibration
