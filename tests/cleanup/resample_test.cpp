#include <gmock/gmock.h>

#include "core/animate/sequence.hpp"
#include "core/math/rotation.hpp"
#include "core/retarget/shape/anatomy.hpp"
#include "formats/c3d/extras.hpp"
#include "formats/template_file.hpp"
#include "pipeline/offline/reframe.hpp"
#include "pipeline/offline/retarget_take.hpp"
#include "tests/support/files.hpp"

namespace sinew::test {
namespace {

double sine_at(double hz, double time_s) { return std::sin(2 * kPi * hz * time_s); }

// Four seconds of one marker at 240 Hz.
MarkerFile marker_along(const std::function<Sample(double time_s)>& path) {
  MarkerFile file{.take = {240, {1}, {"A"}, 960}};
  for (int f = 0; f < 960; ++f) file.take.samples.push_back(path(f / 240.0));
  return file;
}

TEST(LowerRate, TakesOutATremorAndKeepsTheMovement) {
  for (const double rate : {30.0, 29.97, 25.0}) {
    MarkerFile file = marker_along(
        [](double t) { return Vec3(0.005 * sine_at(29, t), 0.1 * sine_at(6, t), 3 * t); });
    change_rate(file, rate, "");
    for (std::size_t f = 0; f < file.take.frame_count; ++f) {
      const double t = f / rate;
      const Vec3 error = *file.take.at(f, 0) - Vec3(0, 0.1 * sine_at(6, t), 3 * t);
      EXPECT_LT(error.norm(), t < 3.5 ? 5e-5 : 5e-3) << rate << " " << f;
    }
  }
}

TEST(LowerRate, DoesNotReachAcrossAGapOrAJump) {
  const auto path = [](double t) {
    return t > 1.01 && t < 1.21 ? Sample() : Vec3(t, t < 1.1 ? 0 : 0.5, t < 2.51 ? 1 : 2);
  };
  MarkerFile file = marker_along(path);
  change_rate(file, 30, "");
  for (std::size_t f = 0; f < file.take.frame_count; ++f) {
    const Sample expected = path(f / 30.0);
    ASSERT_EQ(file.take.at(f, 0).has_value(), expected.has_value()) << f;
    if (!expected) continue;
    EXPECT_LT((*file.take.at(f, 0) - *expected).norm(), 1e-6) << f;
  }
}

TEST(LowerRate, FiltersAMotionWhereverItIsResampled) {
  const Skeleton& figure = human_skeleton();
  const JointIndex elbow = figure.index_of("LeftForeArm");
  const auto bend = [](double t) { return -1 + 0.5 * sine_at(1, t); };
  Motion motion{figure, 240, {}};
  for (int f = 0; f <= 720; ++f) {
    Pose pose = rest_pose(figure);
    pose.rotations[elbow] = about(Vec3::UnitY(), bend(f / 240.0) + 0.02 * sine_at(29, f / 240.0));
    if (f % 2 == 1) pose.rotations[elbow].coeffs() *= -1;
    motion.frames.push_back({.stamp = {f}, .pose = pose});
  }
  const Character character = named_character(figure);
  for (const Motion& low :
       {resampled(motion, 30), retarget_take({character, motion}, character, {.rate = 30}).motion,
        animate::cut_clip(motion, {}, 30)}) {
    ASSERT_EQ(low.frames.size(), 91);
    for (std::size_t f = 0; f < low.frames.size(); ++f) {
      const Quat expected = about(Vec3::UnitY(), bend(f / 30.0));
      EXPECT_LT(low.frames[f].pose.rotations[elbow].angularDistance(expected), 1e-3) << f;
    }
  }
}

// Forty frames at 100 Hz from frame 301, with an event on its eleventh. A segment turns about Z at
// 1 rad/s and goes along X at 1 m/s, in two samples a frame.
MarkerFile lab_file() {
  MarkerFile file{.take = {100, {301}, {"A"}, 40, std::vector<Sample>(40, Vec3(1, 2, 3))}};
  c3d::Extras extras{.analog_channels = 1, .analog_samples = 10, .analog = std::vector(400, 1.0F)};
  extras.parameters.set_floats("event:times", {0, 3.1});
  extras.rotations = {.segments = 1, .samples = 2};
  for (int i = 0; i < 80; ++i) {
    const Eigen::Isometry3d place =
        Eigen::Translation3d(5.0 * i, 0, 900) * about(Vec3::UnitZ(), i / 200.0);
    extras.rotations.entries.emplace_back() << place.matrix().reshaped().cast<float>(), 0.5F;
  }
  file.extras = std::make_shared<c3d::Extras>(extras);
  return file;
}

MarkerFile through_c3d(const MarkerFile& file) {
  const Scratch scratch;
  write_marker_file(scratch / "a.c3d", file);
  return read_marker_file(scratch / "a.c3d");
}

TEST(C3dExtras, SegmentRotationsFollowRangeRateUnitAndAxis) {
  MarkerFile file = through_c3d(lab_file());
  EXPECT_EQ(file.extras->rotations.entries, lab_file().extras->rotations.entries);
  cut(file, {10, 40});
  change_rate(file, 50, "");
  change_unit(file, "m", "");
  rotate_file(file, world_from_file(UpAxis::kPlusZ));
  const c3d::Rotations rotations = through_c3d(file).extras->rotations;
  ASSERT_EQ(rotations.entries.size(), 30);
  const Eigen::Isometry3d expected = world_from_file(UpAxis::kPlusZ) *
                                     Eigen::Translation3d(0.2, 0, 0.9) * about(Vec3::UnitZ(), 0.2);
  EXPECT_LT((rotations.entries[10].head<16>().cast<double>() - expected.matrix().reshaped()).norm(),
            1e-5);
  EXPECT_EQ(rotations.entries[10][16], 0.5F);
}

TEST(C3dExtras, AnEventStaysOnItsFrameWhenTheRateIsCorrected) {
  MarkerFile file = lab_file();
  correct_rate(file, 200);
  file = through_c3d(file);
  EXPECT_EQ(file.take.start.frame, 301);
  EXPECT_NEAR(*file.extras->parameters.number("event:times", 1) * 200 + 1, 311, 1e-3);
}

TEST(C3dExtras, TheStoredRatesDivideToTheSamplesInAFrame) {
  for (const double rate : {24 / 1.001, 30 / 1.001, 60 / 1.001, 120 / 1.001, 107.53}) {
    MarkerFile file = lab_file();
    change_rate(file, rate, "");
    const auto extras = through_c3d(file).extras;
    EXPECT_EQ(std::floor(*extras->parameters.number("analog:rate") /
                         *extras->parameters.number("point:rate")),
              extras->analog_samples)
        << rate;
  }
}

TEST(C3dExtras, ModelledMarkersTurnAndScaleWithTheOthers) {
  MarkerFile file{
      .take = {100, {1}, {"A", "Hip", "Angles"}, 1, std::vector<Sample>(3, Vec3(1, 2, 3))}};
  c3d::Extras extras;
  extras.parameters.set_texts("point:modeled_markers", {"Hip"});
  extras.parameters.set_text("point:modeled_marker_units", "mm");
  extras.parameters.set_texts("point:angles", {"Angles"});
  file.extras = std::make_shared<c3d::Extras>(extras);
  file = through_c3d(file);
  rotate_file(file, world_from_file(UpAxis::kPlusZ));
  change_unit(file, "m", "");
  file = through_c3d(file);
  EXPECT_LT((*file.take.at(0, 1) - Vec3(1, 3, -2)).norm(), 1e-6);
  EXPECT_LT((*file.take.at(0, 2) - Vec3(1000, 2000, 3000)).norm(), 1e-3);
  EXPECT_EQ(file.extras->parameters.text("point:modeled_marker_units"), "m");
}

}  // namespace
}  // namespace sinew::test
