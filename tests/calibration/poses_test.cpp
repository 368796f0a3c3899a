#include <gmock/gmock.h>

#include "calibration/poses/reprojection.hpp"
#include "core/math/random.hpp"
#include "core/math/rotation.hpp"
#include "tests/calibration/volumes.hpp"

namespace sinew::test {
namespace {

using calibration::PoseResult;
using testing::Contains;
using testing::Each;
using testing::ElementsAre;
using testing::IsEmpty;
using testing::Not;
using testing::StartsWith;

void expect_true_to(const PoseResult& result, const Rig& truth, double within_m = 0.001) {
  ASSERT_THAT(findings(result.verdict.refusals), IsEmpty());
  EXPECT_LT(worst_distance_error(result.rig, truth), within_m);
  // Distances alone would let a mirror image pass.
  const auto rotation = [](const Rig& rig) {
    return rig.cameras[0].camera_from_world.rotation *
           rig.cameras[1].camera_from_world.rotation.conjugate();
  };
  EXPECT_LT(rotation(result.rig).angularDistance(rotation(truth)), 2 * within_m);
}

// Leaves each camera only the images for which `keeps(camera, wand's first marker)` holds.
template <class Keeps>
Footage film_only(const WavedVolume& volume, const Keeps& keeps) {
  Footage footage = volume.film({}, 0.03);
  for (std::size_t camera = 0; camera < footage.size(); ++camera) {
    for (Exposure& image : footage[camera]) {
      if (!keeps(camera, *volume.take.at(image.number, 0))) image.centroids.clear();
    }
  }
  return footage;
}

TEST(Reprojection, SlopesMatchDifferences) {
  using namespace calibration;
  Random random(3);
  const CameraEstimate station{WavedVolume({.seconds = 1}).rig.cameras[1].lens,
                               {random.rotation(), {0.2, 0.1, 3}}};
  const Moment moment{2.5, {}, {}, {random.rotation(), random.normal3(0.3)}};
  const Observation seen{0, 0, {{600, 300}, {200, -90}}};
  const Reprojection one{&station, &moment, &seen, {0.2, -0.1, 0.05}};
  std::vector<int> terms(kCameraTerms);
  std::iota(terms.begin(), terms.end(), 0);
  Reprojection::Slopes slopes;
  const Vec2 error = *one.error(CameraStep::Zero(), TargetStep::Zero(), terms, &slopes);
  for (const int term : terms) {
    const Vec2 slope =
        (*one.error(1e-6 * CameraStep::Unit(term), TargetStep::Zero()) - error) / 1e-6;
    EXPECT_LT((slope - slopes.camera.col(term)).norm(), 1e-3 * slope.norm() + 1e-4) << term;
  }
  for (int term = 0; term < 6; ++term) {
    const Vec2 slope =
        (*one.error(CameraStep::Zero(), 1e-6 * TargetStep::Unit(term)) - error) / 1e-6;
    EXPECT_LT((slope - slopes.target.col(term)).norm(), 1e-3 * slope.norm()) << term;
  }
}

TEST(WandCalibration, FindsTheCamerasAndKnowsHowWell) {
  const WavedVolume volume({}, 8);
  const PoseResult result = calibrate_from(volume.lenses(), volume.film());
  expect_true_to(result, volume.rig);
  EXPECT_STREQ(result.verdict.word(), "good");
  EXPECT_FALSE(result.lenses_refined);
  EXPECT_NEAR(result.measures->lengths.back().median_m, 0.5, 1e-4);
  EXPECT_NEAR(worst_distance_error(result.rig, volume.rig) / *result.cameras[3].uncertainty_m, 3,
              2.5);
  // Up is as the cameras are held.
  EXPECT_NEAR(result.rig.cameras[0].position().y() - result.rig.cameras[3].position().y(),
              volume.rig.cameras[0].position().y() - volume.rig.cameras[3].position().y(), 0.1);
}

TEST(WandCalibration, TimesFreeRunningCamerasThatStartedApart) {
  const WavedVolume volume({}, 4);
  const std::vector<VolumeScene> scenes = volume_scenes(volume.take);
  const Film film(volume.rig, scenes, 60, {.free_running = true, .stagger_frames = 90});
  const PoseResult result = calibrate_from(volume.lenses(), film.ideal_footage(0.1));
  expect_true_to(result, volume.rig);
  for (std::size_t camera = 1; camera < 4; ++camera) {
    EXPECT_NEAR(result.cameras[camera].clock.offset_s, 10 - film.exposed_s(camera, 600), 2e-4);
  }
}

TEST(WandCalibration, IgnoresReflectionsAndStrayLights) {
  const WavedVolume volume({}, 4);
  Footage footage = volume.film({.reflections = 6});
  Random random(5);
  for (std::vector<Exposure>& images : footage) {
    for (Exposure& image : images) {
      if (random.uniform() < 0.2) image.centroids.erase(image.centroids.begin());
      for (int i = 0; i < 4; ++i) {
        image.centroids.push_back({{random.uniform(0, 1280), random.uniform(0, 800)}, 9});
      }
    }
  }
  expect_true_to(calibrate_from(volume.lenses(), footage), volume.rig);
}

TEST(WandCalibration, ChainsCamerasThatOverlapOnlyInPairs) {
  const WavedVolume volume({.seconds = 60}, 5);
  // Each quarter of the floor is seen by two neighbours alone.
  const Footage footage = film_only(volume, [](std::size_t camera, const Vec3& at) {
    const std::size_t quarter = (at.x() > 0 ? 2 : 0) + (at.z() > 0 ? 1 : 0);
    return camera == quarter || camera == quarter + 1;
  });
  expect_true_to(calibrate_from(volume.lenses(), footage), volume.rig);
}

TEST(WandCalibration, TakesWandsThatLookAlikeFromBothEnds) {
  for (const std::vector<double>& places : {std::vector{0.0, 0.6}, {0, 0.24, 0.5}}) {
    const WavedVolume volume({.places_m = places}, 3);
    expect_true_to(calibrate_from(volume.lenses(), volume.film(), calibration::wand_target(places)),
                   volume.rig);
  }
}

TEST(WandCalibration, NeedsNoSmoothMotionFromSynchronisedCameras) {
  WavedVolume volume({.seconds = 300, .rate = 1}, 3);
  volume.take.rate = 100;
  expect_true_to(calibrate_from(volume.lenses(), volume.film()), volume.rig);
}

TEST(WandCalibration, RefinesALensThatIsOff) {
  const WavedVolume volume({}, 4);
  Rig lenses = volume.lenses();
  lenses.cameras[2].lens.focal *= 1.03;
  const PoseResult result = calibrate_from(lenses, volume.film());
  expect_true_to(result, volume.rig, 0.005);
  EXPECT_THAT(findings(result.verdict.warnings), ElementsAre("lens_changed cam_03"));
}

TEST(PointCalibration, TakesItsScaleFromOneDistance) {
  const WavedVolume volume({.places_m = {0}}, 5);
  calibration::PoseOptions options;
  options.distance = {1, 3, camera_distance(volume.rig, 1, 3)};
  expect_true_to(calibrate_from(volume.lenses(), volume.film({.reflections = 3}), {}, options),
                 volume.rig);
}

class RefusedCalibration : public testing::Test {
 protected:
  std::vector<std::string> refusals(const Footage& footage,
                                    const calibration::Target& target = usual_wand()) const {
    return findings(calibrate_from(volume.lenses(), footage, target).verdict.refusals);
  }

  WavedVolume volume{{.seconds = 12}, 4};
};

TEST_F(RefusedCalibration, NamesAMirroredCamera) {
  for (const std::size_t camera : {0, 2}) {
    Footage footage = volume.film();
    for (Exposure& image : footage[camera]) {
      for (Centroid& blob : image.centroids) blob.pixel.x() = 1279 - blob.pixel.x();
    }
    EXPECT_THAT(refusals(footage), ElementsAre("mirrored " + volume.rig.cameras[camera].name));
  }
}

TEST_F(RefusedCalibration, NamesACameraThatSawNothing) {
  EXPECT_THAT(
      refusals(film_only(volume, [](std::size_t camera, const Vec3&) { return camera != 1; })),
      ElementsAre("saw_nothing cam_02"));
}

TEST_F(RefusedCalibration, NamesACameraThatSharesNothing) {
  const auto apart = [](std::size_t camera, const Vec3& at) {
    return (camera == 3) == (at.x() > 0);
  };
  EXPECT_THAT(refusals(film_only(volume, apart)),
              ElementsAre(testing::AnyOf("disconnected cam_04", "under_determined cam_04")));
}

TEST_F(RefusedCalibration, NamesACameraWithAnotherRecording) {
  Footage footage = volume.film();
  volume.take = wave_wand({.seconds = 12, .seed = 9});
  footage[0] = volume.film()[0];
  EXPECT_THAT(refusals(footage), ElementsAre(testing::EndsWith(" cam_01")));
}

TEST_F(RefusedCalibration, NamesACameraThatMovedNearTheEnd) {
  EXPECT_THAT(refusals(volume.film({.bump = Bump{2, 10, radians(0.4)}})),
              ElementsAre("camera_moved cam_03"));
}

TEST_F(RefusedCalibration, OfAWandThatIsNotAsStated) {
  for (const double middle : {0.165, 0.25}) {
    EXPECT_THAT(refusals(volume.film(), calibration::wand_target(std::array{0.0, middle, 0.5})),
                ElementsAre("wrong_length"));
  }
}

TEST_F(RefusedCalibration, OfAWandThatBarelyMoved) {
  for (const double reach : {0.0, 0.04}) {
    volume.take = wave_wand({.reach = Vec3::Constant(reach), .seconds = 12});
    EXPECT_THAT(refusals(volume.film()),
                testing::AllOf(Not(IsEmpty()), Each(StartsWith("barely"))));
  }
}

TEST_F(RefusedCalibration, OfAWandThatStayedInAPlane) {
  for (std::size_t frame = 0; frame < volume.take.frame_count; ++frame) {
    const Vec3 first = *volume.take.at(frame, 0);
    const Vec3 along = about(Vec3::UnitY(), 0.02 * frame) * Vec3::UnitX();
    for (std::size_t i = 0; i < 3; ++i) {
      volume.take.at(frame, i) = Vec3(first.x(), 1, first.z()) + WandSweep().places_m[i] * along;
    }
  }
  EXPECT_THAT(refusals(volume.film()),
              testing::AllOf(Not(IsEmpty()), Each(StartsWith("flat_sweep"))));
}

TEST(CalibrationCheck, PassesATrueRigAndFailsAMovedCameraOrAWrongScale) {
  const WavedVolume volume({.seconds = 10}, 4);
  const auto tracks = tracks_of(volume.rig, volume.film({.free_running = true}), usual_wand());
  EXPECT_STREQ(check_poses(volume.rig, tracks, usual_wand()).verdict.word(), "good");

  Rig moved = volume.rig;
  Rigid3& pose = moved.cameras[1].camera_from_world;
  pose = Rigid3{about(Vec3::UnitX(), radians(0.3))} * pose;
  EXPECT_THAT(findings(check_poses(moved, tracks, usual_wand()).verdict.refusals),
              ElementsAre("large_error cam_02"));

  Rig larger = volume.rig;
  for (Camera& camera : larger.cameras) camera.camera_from_world.translation *= 1.01;
  EXPECT_THAT(findings(check_poses(larger, tracks, usual_wand()).verdict.refusals),
              Contains("wrong_length"));
}

}  // namespace
}  // namespace sinew::test
