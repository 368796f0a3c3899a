#include <gmock/gmock.h>

#include "calibration/actor/actor_poses.hpp"
#include "tests/calibration/volumes.hpp"
#include "tests/reconstruct/filmed.hpp"

namespace sinew::test {
namespace {

TEST(WebcamCalibration, AWandShowsTheRollingShutter) {
  const WavedVolume volume;
  const calibration::PoseResult result = calibrate_from(
      volume.lenses(), volume.film({.rate = 30, .free_running = true, .readout_s = 0.03}));
  EXPECT_THAT(findings(result.verdict.refusals), testing::IsEmpty());
  EXPECT_LT(worst_distance_error(result.rig, volume.rig), 0.003);
  for (const Camera& camera : result.rig.cameras)
    EXPECT_LT((camera.readout_s - Vec2(0, 0.03)).norm(), 0.001);
}

TEST(WebcamCalibration, ACameraMayFirstSeeTheWandLate) {
  const WavedVolume volume({}, 4);
  Footage footage = volume.film({.rate = 30, .free_running = true, .stagger_frames = 60});
  for (Exposure& image : std::span(footage[2]).first(3 * footage[2].size() / 4))
    image.centroids.clear();
  const calibration::PoseResult result = calibrate_from(volume.lenses(), footage);
  EXPECT_THAT(findings(result.verdict.refusals), testing::IsEmpty());
  EXPECT_LT(worst_distance_error(result.rig, volume.rig), 0.003);
}

TEST(WebcamCalibration, AnActorServesForAWand) {
  const Film film = film_of(
      walk(12), {.rate = 30, .free_running = true, .stagger_frames = 20, .readout_s = 0.03}, 6);
  Rig lenses = film.rig();
  for (Camera& camera : lenses.cameras) camera.camera_from_world = {};
  const Footage footage = film.ideal_footage(0.1);
  const calibration::PoseResult result = calibration::calibrate_from_actor(
      lenses, footage, std::nullopt, {.distance = {0, 3, camera_distance(film.rig(), 0, 3)}});
  EXPECT_THAT(findings(result.verdict.refusals), testing::IsEmpty());
  EXPECT_LT(worst_distance_error(result.rig, film.rig()), 0.01);
}

TEST(WebcamCalibration, AnActorWhoStandsStillIsRefused) {
  const std::vector<VolumeScene> still(600, walk(1).front());
  const Film film = film_of(still, {.rate = 30}, 3);
  EXPECT_THAT(findings(calibration::calibrate_from_actor(film.rig(), film.ideal_footage(0.1), 1.75)
                           .verdict.refusals),
              testing::ElementsAre("no_pose_fits cam_02", "no_pose_fits cam_03"));
}

}  // namespace
}  // namespace sinew::test
