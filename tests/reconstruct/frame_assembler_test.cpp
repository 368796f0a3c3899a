#include "core/camera/frame_assembler.hpp"

#include <gtest/gtest.h>

#include "core/math/random.hpp"
#include "tests/support/namespaces.hpp"

namespace sinew::test {
namespace {

struct Grouped {
  std::int64_t index;
  // Per camera, the instant that its image is of; -1 for none.
  std::vector<int> instants;
  int given_out_at;
};

// Three cameras on one shutter at 100 Hz, whose images arrive a millisecond apart.
std::vector<Grouped> group_instants(int count, const std::function<bool(int, int)>& arrives) {
  FrameAssembler assembler(3, 100);
  std::vector<Grouped> frames;
  for (int instant = 0; instant < count; ++instant) {
    for (int camera = 0; camera < 3; ++camera) {
      if (!arrives(instant, camera)) continue;
      const auto done = assembler.add(camera, 0.01 * instant + 0.001 * camera, {{{instant, 0}}});
      if (!done) continue;
      frames.push_back({done->frame.stamp.index, {}, instant});
      for (const auto& centroids : done->frame.cameras) {
        frames.back().instants.push_back(centroids.empty() ? -1 : centroids[0].pixel.x());
      }
    }
  }
  return frames;
}

TEST(FrameAssembler, GivesEachFrameAsSoonAsItIsWholeAndLeavesAHoleForALostOne) {
  const auto frames = group_instants(10, [](int instant, int) { return instant != 4; });
  ASSERT_EQ(frames.size(), 9);
  for (const Grouped& frame : frames) {
    EXPECT_EQ(frame.instants, std::vector<int>(3, frame.index));
    EXPECT_EQ(frame.given_out_at, frame.index);
  }
}

TEST(FrameAssembler, ALostImageNeverMixesTwoInstants) {
  for (int lossy = 0; lossy < 3; ++lossy) {
    const auto frames = group_instants(
        10, [&](int instant, int camera) { return camera != lossy || instant % 5 != 0; });
    ASSERT_GE(frames.size(), 8);
    for (const Grouped& frame : frames) {
      for (const int instant : frame.instants) {
        EXPECT_TRUE(instant == -1 || instant == std::ranges::max(frame.instants)) << lossy;
      }
    }
  }
}

TEST(FrameAssembler, FreeRunningCamerasWithJitterKeepTheirPaceAndNearlyAllTheirImages) {
  constexpr int kImages = 3000;
  constexpr std::size_t kCameras = 12;
  Random random(1);
  std::vector<std::pair<double, std::size_t>> arrivals;
  for (std::size_t camera = 0; camera < kCameras; ++camera) {
    const double phase = random.uniform();
    const double pace = 1 + random.uniform(-3e-4, 3e-4);
    for (int image = 0; image < kImages; ++image) {
      arrivals.emplace_back(0.01 * (phase + pace * image + random.normal(0.1)), camera);
    }
  }
  std::ranges::sort(arrivals);
  FrameAssembler assembler(kCameras, 100);
  std::int64_t last_index = 0;
  double images = 0;
  for (const auto& [time_s, camera] : arrivals) {
    const auto done = assembler.add(camera, time_s, {}, 7 + time_s);
    if (!done) continue;
    last_index = done->frame.stamp.index;
    images += std::ranges::count_if(done->frame.times_s, [](auto stamp) { return stamp > 6; });
    EXPECT_LT(time_s - done->time_s, 0.025);
  }
  EXPECT_NEAR(last_index, kImages, 4);
  EXPECT_GT(images, 0.995 * kImages * kCameras);
}

TEST(FrameAssembler, AStalledCameraIsLeftOutAndComesBack) {
  const auto frames = group_instants(
      30, [](int instant, int camera) { return camera != 1 || instant < 5 || instant >= 20; });
  ASSERT_EQ(frames.size(), 30);
  EXPECT_EQ(frames[10].instants, (std::vector{10, -1, 10}));
  EXPECT_EQ(frames[10].given_out_at, 10);
  EXPECT_EQ(frames[25].instants, (std::vector{25, 25, 25}));
}

}  // namespace
}  // namespace sinew::test
