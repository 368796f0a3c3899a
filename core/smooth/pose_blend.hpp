#pragma once

#include "core/body/motion.hpp"

namespace sinew::inline core {

// From `from` at 0 to `to` at 1. Both are poses of one skeleton.
Pose blend(const Pose& from, Pose to, double t);

// Hides a jump in a live motion, as when a lost actor is found somewhere else.
class PoseFade {
 public:
  explicit PoseFade(double rate) : rate_(rate) {}

  // The coming frames start at this pose, and reach their own in a moment.
  void start_from(const Pose& shown);
  void cancel() { done_ = 1; }

  // Feet do not count as planted while they are on their way.
  void apply(PoseFrame& frame);

 private:
  double rate_;
  Pose from_;
  double done_ = 1;
};

// Offline: where an actor was lost and is found anew, the held pose moves to the new one before
// they are back, so that no frame that was seen is changed.
void fade_through_holds(Motion& motion);

}  // namespace sinew::inline core
