#pragma once

#include "core/body/motion.hpp"

namespace sinew::dynamics {

struct LimpOptions {
  // The floor's height.
  double floor_m = 0;
  // How much the joints resist, from a rag doll at 0 to a body that sinks stiffly at 1.
  double tone = 0.2;
};

// Replaces the frames after `frame` with a fall under gravity, which starts with that frame's pose
// and velocities and keeps within the joints' limits. Append frames first for a longer fall. The
// skeleton is an actor's. Throws std::invalid_argument if it is not, or if there is no such frame.
void go_limp(Motion& motion, std::size_t frame, const LimpOptions& options = {});

}  // namespace sinew::dynamics
