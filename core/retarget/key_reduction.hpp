#pragma once

#include "core/retarget/clip.hpp"

namespace sinew {

// How far from a joint its skin is taken to be.
inline constexpr double kSkinDistance = 0.03;

// The motion as cubic curves with few keys. In no frame does a joint, or a point within
// kSkinDistance of it, stray further than `tolerance_m` in the world. Time is linear in the frames.
Clip to_reduced_clip(const Motion& motion, double tolerance_m);

// The furthest that any such point is from where the motion has it, or a bound just above that.
double worst_stray(const Clip& clip, const Motion& motion);

std::size_t key_count(const Clip& clip);

struct KeySummary {
  std::size_t before = 0;
  std::size_t kept = 0;
  double worst_stray_m = 0;
};

}  // namespace sinew
