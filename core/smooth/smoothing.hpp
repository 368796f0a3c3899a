#pragma once

#include <vector>

#include "core/body/motion.hpp"
#include "core/curves/smoothing_spline.hpp"

namespace sinew::inline core {

// Both smoothers fit a cubic B-spline to the root's path and to each joint's unit quaternions,
// with each frame weighted by the joint's confidence. The result is brought back within the
// joints' limits. Contacts pass through, for the feet to be planted afterwards.

// Offline: over the whole motion, with no delay. The legs keep the corner at each footfall.
void smooth_motion(Motion& motion);

// Live: over a short window that ends at the newest frame.
class LiveSmoother {
 public:
  // How far the result is behind the newest frame. Less would let more noise through.
  static constexpr double kDelaySeconds = 0.007;

  LiveSmoother(Skeleton skeleton, double rate);

  // The result is valid until the next call.
  const PoseFrame& smooth(const PoseFrame& frame);

 private:
  void remember(const PoseFrame& frame);
  const std::vector<double>& shares_for(JointIndex joint);

  Skeleton skeleton_;
  double stiffness_;
  double position_;
  // Oldest first. A frame that never came is filled in, with a confidence of -1.
  std::vector<PoseFrame> window_;
  bool started_ = false;

  SmoothingSpline spline_;
  std::vector<double> weights_, shares_, even_shares_;
  PoseFrame out_;
};

}  // namespace sinew::inline core
