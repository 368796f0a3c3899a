#include "server/inputs/camera_input.hpp"

#include <gtest/gtest.h>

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

class SlowRecording final : public FrameSource {
 public:
  VideoFormat format() const override { return kCountingFormat; }
  bool grab() override { return ++number_ >= 0; }
  std::optional<ImageView> retrieve() override {
    std::this_thread::sleep_for(25ms);
    return renderer_.render(std::array{counting_spot(number_ % 100)});
  }
  void restart() override { number_ = -1; }

 private:
  int number_ = -1;
  Renderer renderer_{kCountingFormat.width, kCountingFormat.height, 1};
};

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
  FrameSources sources;
  while (sources.size() < 3) sources.push_back(std::make_unique<SlowRecording>());
  const CentroidFrames frames =
      collect_until(run_cameras({std::vector(3, counting_camera(""))}, std::move(sources)),
                    [](const auto& so_far) { return so_far.size() == 10; });
  EXPECT_GT(frames.back().stamp.index, 15);
  for (const CentroidFrame& frame : frames) {
    for (const auto& spots : frame.cameras) {
      EXPECT_EQ(number_shown(spots.at(0)), frame.stamp.index % 100);
    }
  }
}

TEST(CameraInput, RecordingsStartTogetherByTheirTimesAndALostImageLeavesAHole) {
  const Scratch scratch;
  std::string early = "frame,time_s,x,y\n";
  std::string late = early;
  for (int n = 0; n < 40; ++n) {
    const std::string row = std::to_string(n) + "," + std::to_string(50 + n / 100.0) + "," +
                            std::to_string(10 + n) + ",20\n";
    if (n != 5) early += row;
    if (n >= 3) late += row;
  }
  const CentroidFrames frames =
      collect_until(open_cameras({{counting_camera(scratch.write("early.csv", early)),
                                   counting_camera(scratch.write("late.csv", late))}}),
                    [](const CentroidFrames& so_far) { return so_far.back().stamp.index > 50; });
  for (const CentroidFrame& frame : frames) {
    const int number = number_shown(frame.cameras[1].at(0));
    EXPECT_NEAR(frame.times_s[1].value(), frame.stamp.index / 100.0, 1e-6);
    EXPECT_EQ(frame.times_s[0].has_value(), number != 5);
    EXPECT_EQ(frame.cameras[0].empty() ? 5 : number_shown(frame.cameras[0][0]), number);
  }
}

}  // namespace
}  // namespace sinew::test
