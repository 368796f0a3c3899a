#include "core/smooth/smoothing.hpp"

#include <gtest/gtest.h>

#include "core/math/random.hpp"
#include "core/math/rotation.hpp"
#include "formats/template_file.hpp"
#include "tests/support/namespaces.hpp"

namespace sinew {
namespace {

using Value = SmoothingSpline::Value;

TEST(SmoothingSpline, HalvesASineAtItsCutoff) {
  std::vector<Value> samples;
  samples.reserve(400);
  for (int i = 0; i < 400; ++i) samples.emplace_back(Value::Constant(std::cos(2 * kPi * 0.1 * i)));
  SmoothingSpline spline;
  spline.prepare(std::vector<double>(400, 1), SmoothingSpline::stiffness_for_cutoff(0.1));
  spline.fit(samples);
  EXPECT_NEAR(spline.at(200)[0], 0.5, 1e-3);
}

TEST(SmoothingSpline, CarriesAParabolaAcrossSamplesWithoutWeight) {
  const auto parabola = [](double t) { return 3 + t - 0.02 * t * t; };
  std::vector<Value> samples(50);
  std::vector<double> weights(50);
  for (std::size_t i = 0; i < 50; ++i) {
    weights[i] = i > 20 && i < 30 ? 0 : 1;
    samples[i].setConstant(weights[i] > 0 ? parabola(static_cast<double>(i)) : 1e3);
  }
  SmoothingSpline spline;
  spline.prepare(weights, 10);
  spline.fit(samples);
  for (const double t : {0.0, 24.5, 49.0}) EXPECT_NEAR(spline.at(t)[0], parabola(t), 1e-5);

  std::vector<double> shares;
  spline.shares_at(24.5, shares);
  double blended = 0;
  for (std::size_t i = 0; i < 50; ++i) blended += shares[i] * samples[i][0];
  EXPECT_NEAR(blended, parabola(24.5), 1e-5);
}

// The figure spins twice a second and travels at 1 m/s, with quaternions of either sign.
PoseFrame spinning(double time, std::int64_t index) {
  PoseFrame frame{.stamp = {index}, .pose = rest_pose(human_skeleton())};
  frame.pose.root_position.x() = time;
  frame.pose.rotations[0] = about(Vec3(1, 2, 2) / 3, 4 * kPi * time);
  if (index % 3 == 0) frame.pose.rotations[0].coeffs() *= -1;
  return frame;
}

TEST(Smoothing, FullTurnsPassUnchangedWhateverTheirSigns) {
  Motion motion{human_skeleton(), 120, {}};
  for (int f = 0; f < 240; ++f) motion.frames.push_back(spinning(f / 120.0, f));
  smooth_motion(motion);
  for (int f = 0; f < 240; ++f) {
    ASSERT_LT(motion.frames[f].pose.rotations[0].angularDistance(
                  spinning(f / 120.0, f).pose.rotations[0]),
              1e-3);
  }
}

TEST(Smoothing, ASingleFrameIsLeftAsItIs) {
  Motion motion{human_skeleton(), 120, {spinning(0.3, 0)}};
  smooth_motion(motion);
  EXPECT_NEAR(motion.frames[0].pose.root_position.x(), 0.3, 1e-6);
}

TEST(Smoothing, AKneeThatSnapsStraightDoesNotOvershootItsLimit) {
  Motion motion{human_skeleton(), 120, {}};
  const JointIndex knee = motion.skeleton.index_of("LeftLeg");
  for (int f = 0; f < 60; ++f) {
    motion.frames.push_back({.pose = rest_pose(motion.skeleton)});
    motion.frames.back().pose.rotations[knee] =
        about(Vec3::UnitX(), radians(std::max(-8, 120 - 8 * f)));
  }
  smooth_motion(motion);
  for (const PoseFrame& frame : motion.frames)
    EXPECT_GT(degrees(log_rotation(frame.pose.rotations[knee]).x()), -8.0001);
}

TEST(Smoothing, AFootfallKeepsMoreOfItsCorner) {
  const auto corner_residual = [](bool contact) {
    Motion motion{human_skeleton(), 120, {}};
    const JointIndex ankle = motion.skeleton.index_of("LeftFoot");
    for (int f = 0; f < 60; ++f) {
      motion.frames.push_back({.pose = rest_pose(motion.skeleton)});
      motion.frames.back().pose.rotations[ankle] =
          about(Vec3::UnitX(), radians(std::min(0, f - 30)));
      motion.frames.back().feet[0].heel = contact && f >= 30;
    }
    smooth_motion(motion);
    return log_rotation(motion.frames[30].pose.rotations[ankle]).norm();
  };
  EXPECT_LT(corner_residual(true), 0.85 * corner_residual(false));
}

TEST(LiveSmoother, LagsByItsStatedDelayAtAnyRateAndAcrossDroppedFrames) {
  for (const double rate : {30.0, 120.0, 360.0}) {
    LiveSmoother smoother(human_skeleton(), rate);
    for (int f = 0; f < 100; ++f) {
      if (f % 7 == 3) continue;
      const PoseFrame& shown = smoother.smooth(spinning(f / rate, f));
      if (f > 40) {
        ASSERT_NEAR(shown.pose.root_position.x(), f / rate - LiveSmoother::kDelaySeconds, 1e-6);
      }
    }
  }
}

TEST(LiveSmoother, DoesNotBlendAcrossACut) {
  LiveSmoother smoother(human_skeleton(), 120);
  for (int f = 0; f < 20; ++f) smoother.smooth(spinning(5, f));
  PoseFrame after = spinning(0, 20);
  after.stamp.cut = true;
  EXPECT_NEAR(smoother.smooth(after).pose.root_position.x(), 0, 1e-9);
}

}  // namespace
}  // namespace sinew
