#pragma once

#include "calibration/poses/bundle.hpp"

namespace sinew::calibration {

// A calibration in the making.
struct Fit {
  Setup setup;
  // A wand has its inner markers where they were measured.
  Target target;
  Freedom freedom;
  // Those of the last round, without their outliers.
  std::vector<Moment> moments;
};

// One round: looks up the target at each time by the cameras' clocks, leaves out what lies far from
// it, and adjusts. Errors under `slack_px` are never outliers, so start wide and narrow it down.
void refine(Fit& fit, std::span<const TargetTrack> tracks, std::span<const double> times,
            double slack_px);

// Beyond this a ray is taken to be of something else.
double stray_tolerance_px(const Setup& setup);

}  // namespace sinew::calibration
