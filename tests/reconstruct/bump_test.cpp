#include "core/math/random.hpp"
#include "core/math/rotation.hpp"
#include "tests/reconstruct/filmed.hpp"

namespace sinew::test {
namespace {

constexpr double kBumpTestNoisePx = 0.05;

struct BumpCase {
  FilmOptions options;
  std::size_t cameras = 8;
};

void expect_true_pose(const Film& film, const Rig& rig) {
  for (std::size_t camera = 0; camera < rig.cameras.size(); ++camera) {
    const Camera& truth = film.camera_at(camera, 1e9);
    EXPECT_LT((rig.cameras[camera].position() - truth.position()).norm(), 0.003) << camera;
    EXPECT_LT(rig.cameras[camera].camera_from_world.rotation.angularDistance(
                  truth.camera_from_world.rotation),
              radians(0.04));
  }
}

class Bumped : public testing::TestWithParam<BumpCase> {
 protected:
  const Bump bump = GetParam().options.bump.value();
  const Film film = film_of(walk(5), GetParam().options, GetParam().cameras);
  const Footage footage = film.ideal_footage(kBumpTestNoisePx);
};

TEST_P(Bumped, LiveItIsNamedWithinTwoSecondsAndTakenBackInItsNewPose) {
  const LiveRun run(film, footage, bump.time_s + 2.5);
  ASSERT_EQ(run.notices.size(), 2);
  for (const auto& [time_s, notice] : run.notices) {
    EXPECT_EQ(notice.kind, "camera_bumped");
    EXPECT_EQ(notice.subject, film.rig().cameras[bump.camera].name);
    EXPECT_NEAR(time_s, bump.time_s + 1, 1);
  }
  EXPECT_TRUE(!run.notices[0].second.over && run.notices[1].second.over);
  expect_true_pose(film, run.stage.rig());
  EXPECT_GT(run.stage.centroids_used(bump.camera), 10);
  EXPECT_TRUE(is_good(run.score, 0.5, 0.97, 0.005));
}

TEST_P(Bumped, OfflineItServesAllThroughTheTake) {
  const OfflineRun run(film, footage);
  ASSERT_EQ(run.points.moves.size(), 1);
  EXPECT_NEAR(run.points.moves[0].time.value_or(0) / film.rate(), bump.time_s, 0.15);
  EXPECT_EQ(run.points.cameras[bump.camera].frames_left_out, 0);
  expect_true_pose(film, run.points.rig);
  EXPECT_TRUE(is_good(run.score, 0.5, 0.97, 0.005));
}

INSTANTIATE_TEST_SUITE_P(
    , Bumped,
    testing::Values(BumpCase{{.bump = Bump{2, 1.5, radians(2)}}},
                    BumpCase{{.bump = Bump{5, 1.5, radians(0.08)}}},
                    BumpCase{{.reflections = 5, .bump = Bump{1, 1.5, radians(4)}}, 4},
                    BumpCase{{.free_running = true, .bump = Bump{0, 1.5, radians(12)}}},
                    BumpCase{{.free_running = true, .bump = Bump{3, 0, radians(3)}}}));

TEST(WrongRig, ACameraThatCannotBePosedStaysOutAndThePointsStayRight) {
  const Film film = film_of(walk(3));
  Footage footage = film.ideal_footage(kBumpTestNoisePx);
  std::swap(footage[1], footage[4]);
  const LiveRun run(film, footage, 1);
  ASSERT_EQ(run.notices.size(), 2);
  EXPECT_EQ(run.notices[0].second.subject, "cam_02");
  EXPECT_EQ(run.notices[1].second.subject, "cam_05");
  EXPECT_EQ(run.stage.centroids_used(1), 0);
  EXPECT_TRUE(is_good(run.score, 0.5, 0.95));
}

TEST(WrongRig, AWrongCalibrationIsSaid) {
  const Film film = film_of(walk(2));
  Rig rig = film.rig();
  Random random(1);
  for (Camera& camera : rig.cameras) {
    camera.camera_from_world =
        Rigid3{exp_rotation(random.normal3(0.02))} * camera.camera_from_world;
  }
  const LiveRun run(film, rig, film.ideal_footage(kBumpTestNoisePx));
  EXPECT_TRUE(run.gave("calibration_poor") || run.gave("cameras_disagree"));
}

TEST(WrongRig, WithTwoCamerasABumpIsSaidThoughNotWhose) {
  const Film film = film_of(walk(3), {.bump = Bump{1, 1, radians(3)}}, 2);
  const LiveRun run(film, film.ideal_footage(kBumpTestNoisePx));
  EXPECT_TRUE(run.gave("calibration_poor") || run.gave("cameras_disagree"));
  EXPECT_FALSE(run.gave("camera_bumped"));
}

TEST(WrongRig, OneCameraAloneIsSaidAndSoIsItsEnd) {
  const Film film = film_of(walk(4), {}, 4);
  Footage footage = film.ideal_footage(kBumpTestNoisePx);
  for (std::size_t camera = 1; camera < footage.size(); ++camera) {
    for (std::size_t image = 60; image < 280; ++image) footage[camera][image].centroids.clear();
  }
  const LiveRun run(film, footage);
  ASSERT_EQ(run.notices.size(), 2);
  EXPECT_EQ(run.notices[0].second.kind, "too_few_cameras");
  EXPECT_TRUE(run.notices[1].second.over);
}

}  // namespace
}  // namespace sinew::test
