// Times each live stage from centroids to retargeted poses, for 16 cameras at 120 Hz and one actor,
// without fingers and with them, and for twenty with fingers. The first two seconds, in which the
// actors are found, are apart. The times are by the wall clock, so it needs a quiet machine.

#include <fmt/core.h>

#include <numeric>

#include "bench/crowd.hpp"
#include "core/math/statistics.hpp"
#include "pipeline/live/live_pipeline.hpp"
#include "pipeline/load_character.hpp"
#include "sim/cameras/point_score.hpp"

namespace sinew {
namespace {

// Returns the mean time of a frame, whole and from its points on.
Vec2 time_live_stages(std::size_t actors, int finger_markers = 0) {
  constexpr std::size_t kFindingFrames = 240;
  const Crowd crowd(actors, actors > 1 ? 480 : 1200, finger_markers);
  LiveSetup setup{Crowd::kRate, build_volume(crowd.scenes, {16, 2048, 1280}), crowd.actors};
  setup.casting.common = load_live_character("mannequin");
  const Footage footage = Film(setup.rig, crowd.scenes, Crowd::kRate).ideal_footage(0.05);
  LivePipeline pipeline(setup);
  std::array<std::vector<double>, kLiveStageNames.size()> stages_us;
  std::vector<double> whole_us;
  std::vector<double> finding_us;
  Spread tracked;
  for (std::size_t image = 0; image < crowd.scenes.size(); ++image) {
    const LiveFrame& frame = pipeline.process(frame_of(footage, image));
    const double frame_us = 1e6 * std::accumulate(frame.seconds.begin(), frame.seconds.end(), 0.0);
    (image < kFindingFrames ? finding_us : whole_us).push_back(frame_us);
    if (image < kFindingFrames) continue;
    for (std::size_t i = 0; i < stages_us.size(); ++i)
      stages_us[i].push_back(1e6 * frame.seconds[i]);
    for (const LiveFrame::Performer& one : frame.performers) {
      tracked.add(one.character && one.character->tracked ? 1 : 0);
    }
  }
  fmt::print(
      "{} actors, {} finger markers a hand: {:.1f} times real time, tracked in {:.1f}% of frames\n",
      actors, finger_markers, 1e6 / Crowd::kRate / mean(whole_us), 100 * tracked.mean());
  const auto print = [](const char* name, const std::vector<double>& times_us) {
    fmt::print("  {:14}{:8.0f} us, 99th percentile {:6.0f} us\n", name, mean(times_us),
               quantile(times_us, 0.99));
  };
  for (std::size_t i = 0; i < stages_us.size(); ++i) print(kLiveStageNames[i], stages_us[i]);
  print("all", whole_us);
  print("while finding", finding_us);
  return {mean(whole_us), mean(whole_us) - mean(stages_us[kReconstructing])};
}

}  // namespace
}  // namespace sinew

int main() {
  const sinew::Vec2 bare = sinew::time_live_stages(1);
  for (const int finger_markers : {5, 10}) {
    const sinew::Vec2 ratio = sinew::time_live_stages(1, finger_markers).cwiseQuotient(bare);
    fmt::print("  {:.2f} times a frame without fingers; {:.2f} from the points on\n", ratio[0],
               ratio[1]);
  }
  sinew::time_live_stages(20, 5);
}
