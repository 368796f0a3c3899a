#include "server/camera_input.hpp"

#include <gtest/gtest.h>

#include <atomic>
#include <condition_variable>
#include <mutex>

#include "tests/support/cameras.hpp"
#include "tests/support/files.hpp"

namespace sinew::test {
namespace {

using namespace std::chrono_literals;
using CentroidFrames = std::vector<CentroidFrame>;

// Runs the input until `enough` holds for what it has given.
CentroidFrames collect_until(std::unique_ptr<Input> input,
                             const std::function<bool(const CentroidFrames&)>& enough) {
  std::mutex mutex;
  std::condition_variable arrived;
  CentroidFrames frames;
  bool done = false;
  input->start([&](InputFrame frame, Clock::time_point) {
    const std::scoped_lock lock(mutex);
    if (done) return;
    frames.push_back(std::get<CentroidFrame>(std::move(frame)));
    done = enough(frames);
    arrived.notify_one();
  });
  {
    std::unique_lock lock(mutex);
    EXPECT_TRUE(arrived.wait_for(lock, 60s, [&] { return done; }));
  }
  input.reset();
  return frames;
}

// A recording that is slow to decode, or a live camera that can be made to hang.
class TroubledSource final : public FrameSource {
 public:
  TroubledSource(bool live, const std::atomic<bool>& hung) : live_(live), hung_(&hung) {}

  VideoFormat format() const override {
    return {kCountingFormat.width, kCountingFormat.height, kCountingFormat.rate, live_};
  }
  bool grab() override {
    if (live_) std::this_thread::sleep_for(10ms);
    while (number_ == 5 && *hung_) std::this_thread::sleep_for(1ms);
    number_ += 1;
    return true;
  }
  std::optional<ImageView> retrieve() override {
    if (!live_) std::this_thread::sleep_for(25ms);
    return renderer_.render(std::array{counting_spot(number_ % 100)});
  }
  void restart() override { number_ = -1; }

 private:
  bool live_;
  const std::atomic<bool>* hung_;
  int number_ = -1;
  Renderer renderer_{kCountingFormat.width, kCountingFormat.height, 1};
};

// Only the first heeds `hung`.
std::unique_ptr<Input> troubled_cameras(bool live, const std::atomic<bool>& hung) {
  static const std::atomic<bool> never = false;
  FrameSources sources;
  for (const auto* flag : {&hung, &never, &never}) {
    sources.push_back(std::make_unique<TroubledSource>(live, *flag));
  }
  return run_cameras({std::vector(3, counting_camera(""))}, std::move(sources));
}

TEST(CameraInput, VideosLoopInStepAtTheShortestAndNeverRunAhead) {
  const Scratch scratch;
  const Clock::time_point start = Clock::now();
  int cuts = 0;
  const CentroidFrames frames = collect_until(
      open_cameras({{write_counting_video(scratch / "a.avi", 12),
                     write_counting_video(scratch / "b.avi", 15)}}),
      [&](const CentroidFrames& so_far) { return so_far.back().stamp.cut && ++cuts == 3; });
  EXPECT_GE(Clock::now() - start, 3 * 110ms);
  std::int64_t lap_start = 0;
  std::int64_t last = -1;
  for (const CentroidFrame& frame : frames) {
    if (frame.stamp.cut) lap_start = frame.stamp.index;
    EXPECT_GT(frame.stamp.index, std::exchange(last, frame.stamp.index));
    EXPECT_EQ(number_shown(frame.cameras[0].at(0)), frame.stamp.index - lap_start);
    EXPECT_EQ(number_shown(frame.cameras[1].at(0)), frame.stamp.index - lap_start);
  }
}

TEST(CameraInput, SlowRecordingsAllSkipTheSameFrames) {
  const std::atomic<bool> hung = false;
  const CentroidFrames frames = collect_until(
      troubled_cameras(false, hung), [](const auto& so_far) { return so_far.size() == 10; });
  EXPECT_GT(frames.back().stamp.index, 15);
  for (const CentroidFrame& frame : frames) {
    for (const auto& spots : frame.cameras) {
      EXPECT_EQ(number_shown(spots.at(0)), frame.stamp.index % 100);
    }
  }
}

TEST(CameraInput, LiveCamerasGoOnWithoutOneThatHangsAndTakeItBack) {
  std::atomic<bool> hung = true;
  int without_it = 0;
  const CentroidFrames frames =
      collect_until(troubled_cameras(true, hung), [&](const CentroidFrames& so_far) {
        const bool is_missing = so_far.back().cameras[0].empty();
        if (is_missing && ++without_it == 20) hung = false;
        return !hung && !is_missing;
      });
  EXPECT_GE(without_it, 20);
  EXPECT_FALSE(frames.back().cameras[0].empty());
}

}  // namespace
}  // namespace sinew::test
