#include "calibration/floor/floor.hpp"

#include <gmock/gmock.h>

#include "core/math/random.hpp"
#include "core/math/rotation.hpp"
#include "formats/marker_file.hpp"
#include "tests/calibration/volumes.hpp"
#include "tests/support/files.hpp"

namespace sinew::test {
namespace {

using calibration::FloorFit;
using testing::ElementsAre;
using testing::IsEmpty;

class FloorFinding : public testing::Test {
 protected:
  // Films a Y-up take with a rig that is then put into some other frame.
  std::vector<calibration::RestingPlace> places_in(const MarkerTake& take) {
    volume.take = take;
    rig = volume.rig;
    calibration::set_floor(rig, rig_from_truth, UpAxis::kPlusY);
    return resting_places(
        calibration::find_rests(rig, volume.film({.free_running = true, .reflections = 2})));
  }

  FloorFit fit_l_frame(const calibration::LFrame& frame) {
    MarkerTake take{.rate = 60, .names = {"a", "b", "c", "d"}, .frame_count = 30};
    for (std::size_t i = 0; i < take.frame_count; ++i) {
      take.samples.insert(take.samples.end(), {Vec3(0, 0.02, 0), Vec3(0, 0.02, 0.4),
                                               Vec3(0.3, 0.02, 0), Vec3(-0.7, 0.5, 0.2)});
    }
    const auto places = places_in(take);
    return floor_from_l_frame(rig, places, frame);
  }

  WavedVolume volume{{.centre = {0, 0.8, 0}}};
  const Rigid3 rig_from_truth{Random(4).rotation(), {1, -2, 0.5}};
  Rig rig;
};

TEST_F(FloorFinding, PutsTheOriginUnderTheCornerOfAnLFrame) {
  for (const auto& arms : {std::optional(std::array{0.4, 0.3}), {}}) {
    const FloorFit fit = fit_l_frame({arms, true, 0.02});
    ASSERT_STREQ(fit.verdict.word(), "good");
    const Rigid3 error = fit.floor_from_rig * rig_from_truth;
    EXPECT_LT(error.translation.norm(), 0.0005);
    EXPECT_LT(log_rotation(error.rotation).norm(), radians(0.1));
  }
}

TEST_F(FloorFinding, RefusesAnLFrameThatIsMirroredOrOfAnotherSize) {
  EXPECT_THAT(findings(fit_l_frame({{{0.4, 0.3}}, false}).verdict.refusals),
              ElementsAre("mirrored"));
  EXPECT_THAT(findings(fit_l_frame({{{0.42, 0.315}}}).verdict.refusals),
              ElementsAre("wrong_length"));
  EXPECT_THAT(findings(fit_l_frame({{{1.5, 0.1}}}).verdict.refusals), ElementsAre("no_l_frame"));
}

class FloorOfARealWalk : public FloorFinding {
 protected:
  void SetUp() override { SKIP_WITHOUT_DATA(); }

  FloorFit fit_walk(const std::string& name) {
    MarkerTake take = read_marker_file(data_file("takes/" + name)).take;
    transform(take, world_from_file(UpAxis::kPlusZ).toRotationMatrix());
    volume.rig = build_volume(volume_scenes(take), {.cameras = 6});
    const auto places = places_in(take);
    return floor_from_walk(rig, places, 0.03);
  }
};

TEST_F(FloorOfARealWalk, IsTheLaboratorysFloor) {
  const FloorFit fit = fit_walk("hdm05-mm-01-02-locomotion.c3d");
  ASSERT_THAT(findings(fit.verdict.refusals), IsEmpty());
  const Rigid3 truth_from_floor = (fit.floor_from_rig * rig_from_truth).inverse();
  RecordProperty(
      "tilt_deg",
      std::to_string(degrees(std::acos((truth_from_floor.rotation * Vec3::UnitY()).y()))));
  EXPECT_LT(std::acos((truth_from_floor.rotation * Vec3::UnitY()).y()), radians(0.5));
  EXPECT_NEAR(truth_from_floor.translation.y(), 0, 0.02);
}

TEST_F(FloorOfARealWalk, IsRefusedIfTheWalkIsStraight) {
  EXPECT_THAT(findings(fit_walk("cmu-06_01-walk.c3d").verdict.refusals),
              ElementsAre("under_determined"));
}

TEST_F(FloorFinding, AnyRestingMarkersShowACameraThatHasMoved) {
  fit_l_frame({});
  const Footage footage = volume.film();
  EXPECT_STREQ(calibration::check_markers(rig, footage).verdict.word(), "good");
  Rigid3& pose = rig.cameras[4].camera_from_world;
  pose = Rigid3{about(Vec3::UnitX(), radians(0.4))} * pose;
  EXPECT_THAT(findings(calibration::check_markers(rig, footage).verdict.refusals),
              ElementsAre("large_error cam_05"));
}

}  // namespace
}  // namespace sinew::test
