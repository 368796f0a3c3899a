#include "core/math/random.hpp"
#include "core/math/rotation.hpp"
#include "core/reconstruct/timing/image_counter.hpp"
#include "tests/reconstruct/filmed.hpp"

namespace sinew::test {
namespace {

constexpr double kTimeTestNoisePx = 0.05;

void expect_true_shutters(const Film& film, const TakePoints& points) {
  EXPECT_EQ(points.take.frame_count, film.image_count());
  for (std::size_t camera = 0; camera < points.cameras.size(); ++camera) {
    EXPECT_NEAR(points.cameras[camera].start_s, film.exposed_s(camera, 0), 3e-4) << camera;
    EXPECT_NEAR(points.cameras[camera].end_s, film.exposed_s(camera, film.image_count() - 1), 3e-4);
  }
}

class FreeRunning : public testing::TestWithParam<FilmOptions> {};

TEST_P(FreeRunning, OfflineEveryShutterIsFoundAndTheFirstFramesAreRight) {
  const Film film = film_of(walk(4), GetParam());
  const OfflineRun run(film, film.ideal_footage(kTimeTestNoisePx));
  EXPECT_TRUE(is_good(run.score, 0.4, 0.985));
  expect_true_shutters(film, run.points);
  PointScore first(film);
  first.add(0, run.points.take.frame(0));
  EXPECT_TRUE(is_good(first, 1, GetParam().stagger_frames > 0 ? 0.4 : 0.95, 0.03));
}

TEST_P(FreeRunning, LiveThePointsAreRightAtTheDelayThatIsStated) {
  const Film film = film_of(walk(4), GetParam());
  const LiveRun run(film, film.ideal_footage(kTimeTestNoisePx), 2.5);
  EXPECT_TRUE(is_good(run.score, 0.4));
  EXPECT_LE(run.stage.delay_s() * film.rate(), GetParam().stagger_frames + 1.001);
  EXPECT_FALSE(run.gave("camera_bumped"));
}

INSTANTIATE_TEST_SUITE_P(
    , FreeRunning,
    testing::Values(FilmOptions{.free_running = true},
                    FilmOptions{.free_running = true, .stagger_frames = 6, .seed = 2},
                    FilmOptions{.free_running = true, .drift = 1e-3, .jitter_s = 0.002, .seed = 3},
                    FilmOptions{.rate = 50,
                                .free_running = true,
                                .stagger_frames = 3,
                                .jitter_s = 0.003,
                                .own_clocks = true,
                                .seed = 4}));

TEST(SharedShutter, JitteryStampsCostNothing) {
  const Film plain = film_of(walk(2));
  const Film stamped = film_of(walk(2), {.jitter_s = 0.002, .own_clocks = true});
  const LiveRun run(stamped, stamped.ideal_footage(kTimeTestNoisePx));
  EXPECT_EQ(run.stage.delay_s(), 0);
  const double plain_m = LiveRun(plain, plain.ideal_footage(kTimeTestNoisePx)).score.error_m();
  EXPECT_EQ(run.score.error_m(), plain_m);
  EXPECT_NEAR(OfflineRun(stamped, stamped.ideal_footage(kTimeTestNoisePx)).score.error_m(), plain_m,
              0.02 * plain_m);
}

TEST(SharedShutter, ARigWithTheErrorsOfARealOneIsNotTakenToRunFree) {
  const Film film = film_of(walk(4));
  Rig rig = film.rig();
  Random random(1);
  for (Camera& camera : rig.cameras) {
    camera.camera_from_world =
        Rigid3{exp_rotation(random.normal3(2e-4)), random.normal3(5e-4)} * camera.camera_from_world;
  }
  const LiveRun run(film, rig, film.ideal_footage(0.15));
  EXPECT_EQ(run.stage.delay_s(), 0);
  EXPECT_TRUE(run.notices.empty());
}

TEST(SharedShutter, VideosThatStartSecondsApartAndDifferInLengthAreLinedUpExactly) {
  const Film film = film_of(walk(6));
  Footage footage = film.ideal_footage(kTimeTestNoisePx);
  footage[2].erase(footage[2].begin(), footage[2].begin() + 200);
  for (std::size_t image = 0; image < footage[2].size(); ++image) {
    footage[2][image].number = static_cast<std::int64_t>(image);
    footage[2][image].time_s = film.exposed_s(0, image);
  }
  footage[0].resize(650);
  footage[5].resize(300);
  const OfflineRun run(film, footage);
  EXPECT_FALSE(run.points.free_running);
  EXPECT_DOUBLE_EQ(run.points.cameras[2].start_s, 200 / film.rate());
  EXPECT_EQ(run.points.take.frame_count, film.image_count());
  EXPECT_TRUE(is_good(run.score, 0.4, 0.98));
}

TEST(LostImages, ThoseThatTheStampsShowLeaveNoTrace) {
  const Film film = film_of(walk(3), {.free_running = true, .jitter_s = 0.0005});
  Footage footage = film.ideal_footage(kTimeTestNoisePx);
  Random random(1);
  for (std::vector<Exposure>& camera : footage) {
    for (int i = 0; i < 8; ++i) camera.erase(camera.begin() + 1 + random.below(camera.size() - 2));
    for (std::size_t image = 0; image < camera.size(); ++image) camera[image].number = image;
  }
  const OfflineRun run(film, footage);
  EXPECT_TRUE(is_good(run.score, 0.4));
  expect_true_shutters(film, run.points);
}

TEST(LostImages, ThoseThatAPlainVideoHidesAreFoundFromTheMarkers) {
  const Film film = film_of(walk(5));
  Footage footage = film.ideal_footage(kTimeTestNoisePx);
  std::vector<Exposure>& lossy = footage[3];
  for (std::size_t image = 300; image + 2 < lossy.size(); ++image) {
    lossy[image].centroids = lossy[image + 2].centroids;
  }
  lossy.resize(lossy.size() - 2);
  const OfflineRun run(film, footage);
  EXPECT_TRUE(is_good(run.score, 0.4));
  EXPECT_TRUE(run.points.moves.empty());
  ASSERT_EQ(run.points.cameras[3].slips_s.size(), 1);
  EXPECT_NEAR(run.points.cameras[3].slips_s[0], 2.5, 0.2);
}

TEST(LostImages, AStampThatIsMerelyLateIsTakenBack) {
  ImageCounter counter(100);
  std::int64_t count = 0;
  for (int image = 0; image < 60; ++image) {
    count += counter.step(0.01 * image + (image == 30 ? 0.009 : 0), 1);
  }
  EXPECT_EQ(count, 60);
  EXPECT_EQ(counter.step(0.63, 1), 4);
}

TEST(LostImages, StampsThatLeapByDaysAreRefused) {
  const Film film = film_of(walk(0.2));
  Footage footage = film.ideal_footage(kTimeTestNoisePx);
  footage[0].back().time_s += 500'000;
  EXPECT_THROW(OfflineRun(film, footage), std::invalid_argument);
}

}  // namespace
}  // namespace sinew::test
