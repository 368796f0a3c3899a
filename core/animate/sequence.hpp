#pragma once

#include "core/animate/loop.hpp"
#include "core/animate/track.hpp"

// Clips of one body, cut and put end to end. Each throws std::invalid_argument with the reason.
namespace sinew::inline core::animate {

// No sequence is longer.
inline constexpr double kLongestSequenceS = 3600;

struct ClipCut {
  // In the source's seconds.
  double from_s = 0;
  double to_s = HUGE_VAL;
  // Both run on the clip's own time. A warp gives the seconds since `from_s`, until its last key.
  Track speed = 1.0;
  std::shared_ptr<const Curve> warp;
  bool mirrored = false;
};

// At `rate`. Each frame has the index of the nearest one of the source.
Motion cut_clip(const Motion& source, const ClipCut& cut, double rate);

struct Transition {
  double blend_s = 0.3;
  // How much may be left off each of the two, for them to meet in step.
  double slack_s = 0.5;
};

// Moves `next` to where the sequence ends and blends into it. Gives the frames of the blend.
FrameRange join(Motion& sequence, Motion next, const Transition& transition);

// Bends a motion's way over the floor into a path, from its start. With a speed, it
// is retimed to keep to that. Each frame has the index of the one that it was made of.
Motion lead(const Motion& motion, const Journey& journey);

}  // namespace sinew::inline core::animate
