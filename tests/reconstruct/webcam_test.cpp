#include <gmock/gmock.h>

#include "tests/reconstruct/filmed.hpp"

namespace sinew::test {
namespace {

constexpr FilmOptions kWebcams{.rate = 30, .free_running = true, .readout_s = 0.03};

TEST(Webcams, ARollingShutterIsFoundFromTheTake) {
  const Film film = film_of(walk(4), kWebcams, 6);
  const OfflineRun run(film, film.ideal_footage(0.1));
  EXPECT_TRUE(run.points.found_readout);
  for (const Camera& camera : run.points.rig.cameras)
    EXPECT_LT((camera.readout_s - Vec2(0, 0.03)).norm(), 0.002) << camera.name;
  EXPECT_TRUE(is_good(run.score, 1, 0.98, 0.01));
}

TEST(Webcams, AGlobalShutterAndGoodLensesAreLeftAlone) {
  const Film film = film_of(walk(3), {.rate = 30, .free_running = true}, 6);
  const OfflineRun run(film, film.ideal_footage(0.1));
  EXPECT_FALSE(has_rolling_shutter(run.points.rig));
  EXPECT_FALSE(run.points.refined_lenses);
}

TEST(Webcams, RatesMayDifferAndVary) {
  const Film film =
      film_of(walk(3), {.rate = 60, .free_running = true, .second_rate = 30, .rate_swing = 0.1}, 6);
  EXPECT_TRUE(is_good(OfflineRun(film, film.ideal_footage(0.1)).score, 1, 0.98, 0.01));
}

TEST(Webcams, LensesThatAreALittleOffAreRefined) {
  const Film film = film_of(walk(4), {.rate = 60}, 6);
  Rig rig = film.rig();
  for (std::size_t i = 0; i < rig.cameras.size(); ++i)
    rig.cameras[i].lens.focal *= i % 2 == 0 ? 1.01 : 0.99;
  const Footage footage = film.ideal_footage(0.1);
  const TakePoints points = reconstruct_take(rig, stored(footage), {.rate = film.rate()});
  EXPECT_TRUE(points.refined_lenses);
  for (std::size_t i = 0; i < rig.cameras.size(); ++i)
    EXPECT_NEAR(points.rig.cameras[i].lens.focal.x() / film.rig().cameras[i].lens.focal.x(), 1,
                0.004);
}

TEST(Webcams, AKnownShutterIsAllowedForLive) {
  const Film film = film_of(walk(5), kWebcams, 6);
  Rig rig = film.rig();
  for (Camera& camera : rig.cameras) camera.readout_s = {0, 0.03};
  const Footage footage = film.ideal_footage(0.1);
  const LiveRun known(film, rig, footage, 3);
  EXPECT_TRUE(is_good(known.score, 1.5, 0.95, 0.02));
  EXPECT_FALSE(known.gave("rolling_shutter"));
}

}  // namespace
}  // namespace sinew::test
