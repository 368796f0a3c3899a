#pragma once

#include <functional>

#include "core/body/motion.hpp"
#include "formats/template_file.hpp"
#include "tests/support/namespaces.hpp"

namespace sinew::test {

// human_skeleton() at 100 Hz. `change` is given each frame at rest, off the ground, and its time.
inline Motion figure_motion(double seconds, const std::function<void(PoseFrame&, double)>& change) {
  Motion motion{human_skeleton(), 100, {}};
  for (int f = 0; f < std::lround(100 * seconds); ++f) {
    change(motion.frames.emplace_back(PoseFrame{{f}, rest_pose(motion.skeleton)}), f / 100.0);
  }
  return motion;
}

inline constexpr FootContact kFlatFoot{true, true, FootHold::kWhole};

}  // namespace sinew::test
