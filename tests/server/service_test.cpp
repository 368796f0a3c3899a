#include "server/service.hpp"

#include <gmock/gmock.h>

#include <atomic>
#include <future>
#include <latch>

#include "client/watch_client.hpp"
#include "proto/stream.hpp"
#include "server/inputs/playback.hpp"
#include "server/pipeline_thread.hpp"
#include "sim/characters.hpp"
#include "tests/support/synthetic_take.hpp"

namespace sinew::test {
namespace {

TEST(PipelineThread, KeepsTheNewestFramesAndTheCutOfOneThatItDrops) {
  std::latch busy(1);
  std::latch released(1);
  std::latch finished(4);
  std::vector<std::pair<std::int64_t, bool>> worked;
  PipelineThread thread(3, [&](const InputFrame& input, Clock::time_point) {
    const FrameStamp stamp = std::get<PointFrame>(input).stamp;
    if (stamp.index == 0) busy.count_down();
    released.wait();
    worked.emplace_back(stamp.index, stamp.cut);
    finished.count_down();
  });
  thread.push(PointFrame{}, {});
  busy.wait();
  for (int index = 1; index < 10; ++index) thread.push(PointFrame{{index, index == 2}}, {});
  released.count_down();
  finished.wait();
  EXPECT_EQ(worked, (decltype(worked){{0, false}, {7, true}, {8, false}, {9, false}}));
  EXPECT_EQ(thread.frames_dropped(), 6);
}

TEST(Playback, LoopsWithACutAndIsNeverEarly) {
  const MarkerTake take{200, {1}, {"A"}, 3, {Vec3(0, 0, 0), Vec3(1, 0, 0), Vec3(2, 0, 0)}};
  std::vector<MarkerFrame> frames;
  std::promise<void> enough;
  auto input = play_markers({take});
  const Clock::time_point start = Clock::now();
  input->start([&](InputFrame frame, Clock::time_point) {
    const MarkerFrame& played = frames.emplace_back(std::get<LabelledFrame>(frame).actors.at(0));
    EXPECT_GE(Clock::now() - start, played.stamp.index * std::chrono::microseconds(4999));
    if (frames.size() == 10) enough.set_value();
  });
  enough.get_future().wait();
  input.reset();
  std::int64_t expected = 0;
  for (const auto& [stamp, markers] : frames) {
    const bool skipped = std::exchange(expected, stamp.index + 1) != stamp.index;
    EXPECT_EQ(markers.at(0)->x(), stamp.index % 3);
    EXPECT_EQ(stamp.cut, skipped || (stamp.index > 0 && stamp.index % 3 == 0));
  }
}

TEST(Playback, RefusesWhatCannotBePlayed) {
  EXPECT_THROW(play_markers({MarkerTake{.rate = 100}}), std::invalid_argument);
  EXPECT_THROW(play_motion({.rate = 1e9, .frames = {{}}}), std::invalid_argument);
}

TEST(Service, AViewerSeesTheActorWhereTheTruthIs) {
  const SyntheticTake take(2);
  std::atomic<int> observed = 0;
  Service service(Address{.port = 0});
  const LiveSetup setup{.actors = {take.actor},
                        .casting = {std::make_shared<Character>(built_in_character())}};
  service.start(
      {"walk", setup, play_markers({take.markers}), [&](const LiveFrame&, double) { ++observed; }});
  client::WatchClient client(parse_watch_url(service.url()));
  StreamDecoder decoder;
  const auto next = [&] { return decoder.decode(client.receive(std::chrono::minutes(1)).value()); };
  const auto scene = std::get<StreamScene>(next());
  EXPECT_EQ(scene.rate, 60);
  EXPECT_EQ(scene.actors.at(0).marker_names, take.markers.names);
  for (int posed = 0; posed < 30;) {
    const auto frame = std::get<StreamFrame>(next());
    const StreamFrame::Actor& actor = frame.actors.at(0);
    const std::size_t at = frame.stamp.index % take.markers.frame_count;
    ASSERT_LT((*actor.markers.at(5) - *take.markers.at(at, 5)).norm(), 1e-6);
    if (!actor.tracked) continue;
    ++posed;
    EXPECT_LT((actor.pose->root_position - take.motion.frames[at].pose.root_position).norm(), 0.05);
    EXPECT_TRUE(actor.character_pose);
    EXPECT_GT(frame.latency_s, 0);
  }
  service.serve_until([] { return true; });
  EXPECT_GE(observed, 30);
}

TEST(Service, AFailureOnThePipelinesThreadReachesTheCaller) {
  const SyntheticTake take(0.1);
  Service service(Address{.port = 0});
  const LiveSetup setup{
      .actors = {{}}, .casting = {std::make_shared<Character>(stick_figure(take.motion.skeleton))}};
  service.start({"", setup, play_motion(take.motion),
                 [](const LiveFrame&, double) { throw std::domain_error("broken"); }});
  EXPECT_THROW(service.serve_until([] { return false; }), std::domain_error);
}

}  // namespace
}  // namespace sinew::test
