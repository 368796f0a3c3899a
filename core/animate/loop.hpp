#pragma once

#include "core/body/motion.hpp"
#include "core/time/frame_range.hpp"

namespace sinew::inline core::animate {

struct LoopOptions {
  bool in_place = false;
  double shortest_s = 0.7;
  double longest_s = 4;
  // How long the end takes to become the start.
  double blend_s = 0.3;
  int repeats = 1;
};

struct Loop {
  // It ends on its closing key.
  Motion motion;
  // The frames of the clip that one cycle was made of.
  FrameRange frames;
  // How far the limbs were from closing by themselves, as a root mean square.
  double mismatch_m = 0;
};

// Finds the best cycle in a clip and closes it, with a continuous velocity and planted feet. One
// that turns a little is straightened. Throws std::invalid_argument if the clip is too short.
Loop make_loop(const Motion& clip, const LoopOptions& options);

}  // namespace sinew::inline core::animate
