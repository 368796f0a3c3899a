#include "core/math/random.hpp"
#include "core/reconstruct/undistorter.hpp"
#include "tests/reconstruct/filmed.hpp"

namespace sinew::test {
namespace {

TEST(Accuracy, FromRenderedImagesItIsAFifthOfAMillimetreWithNoDelay) {
  const Film film = film_of(walk(1.5));
  const LiveRun run(film, film.detected_footage());
  EXPECT_TRUE(is_good(run.score, 0.2, 0.995));
  EXPECT_EQ(run.stage.delay_s(), 0);
  EXPECT_TRUE(run.notices.empty());
}

TEST(Accuracy, ACheapStageIsGoodToAMillimetre) {
  const Film film = film_of(
      walk(3),
      {.rate = 60, .free_running = true, .exposure_s = 0.004, .jitter_s = 0.002, .reflections = 5},
      6);
  const Footage footage = film.detected_footage();
  EXPECT_TRUE(is_good(OfflineRun(film, footage).score, 1, 0.98, 0.005));
  EXPECT_TRUE(is_good(LiveRun(film, footage, 1).score, 1, 0.98, 0.005));
}

TEST(Accuracy, FlickeringGlintsMakeFewGhosts) {
  const Film film = film_of(walk(3));
  Footage footage = film.ideal_footage(0.05);
  Random random(1);
  for (std::vector<Exposure>& camera : footage) {
    for (Exposure& image : camera) {
      for (int i = 0; i < 3; ++i) {
        image.centroids.push_back({Vec2{random.uniform(0, 1280), random.uniform(0, 800)}, 12});
      }
    }
  }
  EXPECT_TRUE(is_good(LiveRun(film, footage).score, 0.3, 0.995, 0.003));
}

TEST(Accuracy, FixedReflectionsMakeFewGhosts) {
  const Film film = film_of(walk(3), {.reflections = 20});
  const LiveRun run(film, film.ideal_footage(0.1), 0.5);
  EXPECT_TRUE(is_good(run.score, 0.5, 0.995, 0.005));
  EXPECT_TRUE(run.notices.empty());
}

TEST(Accuracy, ANoisyRigWidensTheTolerance) {
  const Film film = film_of(walk(3));
  const LiveRun run(film, film.ideal_footage(0.5));
  EXPECT_TRUE(is_good(run.score, 3, 0.98, 0.01));
  EXPECT_TRUE(run.notices.empty());
}

TEST(Accuracy, FourCamerasFindMostOfWhatTwoOfThemSee) {
  const Film film = film_of(walk(4), {}, 4);
  EXPECT_TRUE(is_good(LiveRun(film, film.ideal_footage(0.05)).score, 0.5, 0.97, 0.005));
}

TEST(Accuracy, TheTableOfALensAgreesWithTheLens) {
  for (const bool fisheye : {false, true}) {
    const Lens lens{1280, 800, {700, 710}, {630, 410}, {-0.1, 0.03, 0.001, -0.002}, fisheye};
    const Undistorter table(lens);
    Random random(1);
    for (int i = 0; i < 2000; ++i) {
      const Vec2 pixel{random.uniform(-1, 1281), random.uniform(-1, 801)};
      ASSERT_LT((lens.to_pixel(table.to_ideal(pixel)) - pixel).norm(), 0.01) << pixel;
    }
  }
}

TEST(Identity, AColumnKeepsItsMarkerThroughOcclusions) {
  std::vector<VolumeScene> scenes(walk(6).begin(), walk(6).end());
  // Every quarter of a second another marker goes, for up to half a second.
  for (std::size_t start = 30; start + 70 < scenes.size(); start += 30) {
    for (std::size_t frame = start; frame < start + 5 + start % 56; ++frame) {
      VolumeScene& scene = scenes[frame];
      const auto at = std::ranges::find(scene.columns, start * 7 / 30 % 41) - scene.columns.begin();
      scene.markers.erase(scene.markers.begin() + at);
      scene.columns.erase(scene.columns.begin() + at);
    }
  }
  const Film film = film_of(scenes);
  const OfflineRun run(film, film.ideal_footage(0.05));
  EXPECT_EQ(run.score.swaps(), 0);
  EXPECT_LE(run.score.breaks(), 1);
  EXPECT_LE(run.points.take.names.size(), 43);
}

TEST(Identity, MarkersThatComeAndGoForEverDoNotAddColumnsForEver) {
  Random random(1);
  std::vector<VolumeScene> scenes;
  while (scenes.size() < 1000) {
    VolumeScene scene;
    for (int i = 0; i < 4; ++i) scene.markers.push_back(random.normal3(0.5));
    scenes.insert(scenes.end(), 5, scene);
  }
  const Film film = film_of(scenes, {}, 5);
  const OfflineRun run(film, film.ideal_footage(0.05));
  EXPECT_TRUE(is_good(run.score, 0.5));
  EXPECT_LE(run.points.take.names.size(), 14);
}

}  // namespace
}  // namespace sinew::test
