#pragma once

#include "core/body/motion.hpp"
#include "core/time/frame_range.hpp"

namespace sinew::inline core {

// A motion's poses without what is too fast for a lower rate. The motion must outlive it.
class MotionFilter {
 public:
  explicit MotionFilter(const Motion& motion);

  // At a frame or between two, for a rate of which one frame lasts `stride` of the motion's.
  Pose pose_at(double frame, double stride) const;

 private:
  const Motion& motion_;
  std::vector<FrameRange> runs_;
};

// Keeps the motion's frames and rate, and takes out what `rate` is too low to show.
void filter_for_rate(Motion& motion, double rate);

}  // namespace sinew::inline core
