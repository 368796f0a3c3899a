#include <gtest/gtest.h>

#include "pipeline/offline/solve_take.hpp"
#include "tests/support/synthetic_take.hpp"

namespace sinew::test {
namespace {

TEST(SkippedFrames, ATakeWithTwoFramesInFiveIsSolvedThroughout) {
  const SyntheticTake take(2, 120);
  MarkerTake markers = take.markers;
  for (std::size_t frame = 0; frame + 1 < markers.frame_count; ++frame) {
    if (frame % 5 == 0 || frame % 5 == 2) continue;
    for (std::size_t m = 0; m < markers.names.size(); ++m) markers.at(frame, m).reset();
  }
  const Motion solved = solve_take(take.actor, markers, {}).motion;
  for (std::size_t frame = 0; frame < markers.frame_count; ++frame) {
    ASSERT_TRUE(solved.frames[frame].tracked) << frame;
    ASSERT_LT(
        (solved.frames[frame].pose.root_position - take.motion.frames[frame].pose.root_position)
            .norm(),
        0.02);
  }
}

}  // namespace
}  // namespace sinew::test
