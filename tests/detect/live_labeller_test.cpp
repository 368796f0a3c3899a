#include "pipeline/live/live_labeller.hpp"

#include <gmock/gmock.h>

#include <thread>

#include "sim/point_cloud.hpp"
#include "tests/detect/strangers.hpp"

namespace sinew::test {
namespace {

void hide_frames(MarkerTake& take, double from_s, double to_s) {
  const auto at = [&](double seconds) {
    return take.samples.begin() + std::lround(seconds * take.rate) * std::ssize(take.names);
  };
  std::fill(at(from_s), at(to_s), std::nullopt);
}

struct LiveRun {
  explicit LiveRun(const std::vector<PointFrame>& cloud) {
    for (const PointFrame& frame : cloud) {
      frames.push_back(labeller.process(frame));
      for (const Notice& notice : labeller.notices())
        notices.push_back(notice.kind + (notice.over ? " over" : ""));
    }
  }

  MarkerTake named(std::size_t actor) const {
    MarkerTake take{.rate = kDetectionRate, .frame_count = frames.size()};
    for (const WornMarker& marker : labeller.actors().at(actor).markers)
      take.names.push_back(marker.name);
    for (const LabelledFrame& frame : frames) {
      const std::size_t end = take.samples.size() + take.names.size();
      if (actor < frame.actors.size())
        std::ranges::copy(frame.actors[actor].markers, std::back_inserter(take.samples));
      take.samples.resize(end);
    }
    return take;
  }

  LiveLabeller labeller{{}, kDetectionRate, false};
  std::vector<LabelledFrame> frames;
  std::vector<std::string> notices;
};

TEST(LiveLabeller, WhoeverWalksInIsTrackedRefittedAndKnownAgain) {
  std::array truths{stranger(usual_set("Plug-in Gait"), 10, {.seed = 5}),
                    stranger(usual_set("CMU"), 10, {.seed = 6, .scale = 0.7})};
  shift(truths[1], {2, 0, 0});
  hide_frames(truths[0], 5, 6);
  hide_frames(truths[1], 0, 2);
  const LiveRun run(make_cloud(truths));
  ASSERT_EQ(run.labeller.actors().size(), 2U);
  EXPECT_EQ(run.labeller.marker_set(0), "Plug-in Gait");
  EXPECT_EQ(run.labeller.marker_set(1), "CMU");
  hide_frames(truths[0], 0, 1);
  hide_frames(truths[1], 0, 3);
  for (std::size_t a = 0; a < 2; ++a) {
    EXPECT_GT(f1_by_name(truths[a], run.named(a)), 0.96) << a;
    EXPECT_GE(run.labeller.revision(a), 1U);
  }
  EXPECT_THAT(run.notices, testing::IsSupersetOf({"actor_rough", "actor_rough over"}));
}

TEST(LiveLabeller, AReplayGivesTheSameNames) {
  MarkerTake truth = stranger(usual_set("Helen Hayes"), 4.5);
  const std::vector<PointFrame> cloud = make_cloud(std::span(&truth, 1), {.hidden = 2});
  const LiveRun first(cloud);
  ASSERT_EQ(first.labeller.revision(0), 1U);
  EXPECT_EQ(first.named(0).samples, LiveRun(cloud).named(0).samples);
}

TEST(LiveLabeller, InRealTimeAFitThatIsLateIsAdoptedWhenItIsDone) {
  MarkerTake truth = stranger(usual_set("CMU"), 1);
  const std::vector<PointFrame> cloud = make_cloud(std::span(&truth, 1));
  LiveLabeller labeller({}, kDetectionRate, true);
  for (const PointFrame& frame : cloud) labeller.process(frame);
  PointFrame still = cloud.back();
  std::size_t named = 0;
  for (int i = 0; i < 20000 && named == 0; ++i) {
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
    ++still.stamp.index;
    const LabelledFrame& frame = labeller.process(still);
    named = frame.actors.empty() ? 0 : count_seen(frame.actors[0].markers);
  }
  EXPECT_EQ(labeller.actors().size(), 1U);
  EXPECT_GT(named, 30U);
}

}  // namespace
}  // namespace sinew::test
