#pragma once

#include "calibration/poses/moments.hpp"

namespace sinew::calibration {

// A change of the target's place: a shift in the world, then turns about its own y, z and x. A
// point has the first three, a wand five and a board all.
using TargetStep = Eigen::Matrix<double, 6, 1>;

int target_terms(const Target& target);
Rigid3 stepped(const Rigid3& world_from_target, const TargetStep& step);

// An error of this many times a camera's noise counts half in a fit.
inline constexpr double kHalfWeightNoises = 2.5;

// How far one observation is from its point's image, in units of its camera's noise.
struct Reprojection {
  const CameraEstimate* station;
  const Moment* moment;
  const Observation* observation;
  // In the target's frame.
  Vec3 point;

  // By camera term, then by target term. Those of turns are exact where the step is zero.
  struct Slopes {
    Eigen::Matrix<double, 2, kCameraTerms> camera = decltype(camera)::Zero();
    Eigen::Matrix<double, 2, 6> target;
  };

  // Nothing for a point behind the camera. Of the lens's slopes, only those in `terms` are filled.
  std::optional<Vec2> error(const CameraStep& camera_step, const TargetStep& target_step,
                            std::span<const int> terms = {}, Slopes* slopes = nullptr) const;
};

}  // namespace sinew::calibration
