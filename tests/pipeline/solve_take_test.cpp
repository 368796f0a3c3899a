#include "pipeline/offline/solve_take.hpp"

#include <gmock/gmock.h>

#include <numeric>

#include "core/math/rotation.hpp"
#include "pipeline/offline/verdict/quality.hpp"
#include "tests/pipeline/staged.hpp"

namespace sinew::test {
namespace {

class LiveAndOffline : public testing::TestWithParam<bool> {
 protected:
  static Motion solve(const Staged& staged) {
    return solve_take(staged.actor, staged.markers, {.live = GetParam()}).motion;
  }
};

TEST_P(LiveAndOffline, FollowsTheTruthWithPlantedFeet) {
  const Staged staged;
  const Motion motion = solve(staged);
  EXPECT_LT(error_between(motion, staged.motion).mean_m, GetParam() ? 0.006 : 0.002);
  EXPECT_LT(slide_of(motion, staged.motion), 0.001);
  EXPECT_LT(worst_jolt(motion, staged.motion), GetParam() ? 0.008 : 0.003);
  EXPECT_THAT(assess(staged.actor, staged.markers, motion).doubts, testing::IsEmpty());
}

TEST_P(LiveAndOffline, NoJointPassesItsLimitAndNoSoleSinks) {
  const Staged staged("CMU", {}, 0.003);
  const Motion motion = solve(staged);
  for (const PoseFrame& frame : motion.frames) {
    for (JointIndex j = 0; j < motion.skeleton.size(); ++j) {
      Quat clamped = frame.pose.rotations[j];
      motion.skeleton[j].limits.clamp(clamped);
      ASSERT_LT(clamped.angularDistance(frame.pose.rotations[j]), 1e-6);
    }
  }
  const Motion clean = solve(Staged());
  for (const PoseFrame& frame : clean.frames) {
    for (const Leg& leg : legs_of(clean.skeleton)) {
      ASSERT_GT((world_from_joint(clean.skeleton, frame.pose, leg.ankle) * leg.heel).y(), -0.005);
      ASSERT_GT(
          (world_from_joint(clean.skeleton, frame.pose, leg.toes) * clean.skeleton.bone(leg.toes))
              .y(),
          -0.005);
    }
  }
}

TEST_P(LiveAndOffline, AnOutlierDoesNotPullALimb) {
  Staged staged;
  const Motion clean = solve(staged);
  Random random(2);
  for (std::size_t f = 50; f + 30 < staged.markers.frame_count; f += 40) {
    const std::size_t marker = random.below(staged.markers.names.size());
    const Vec3 jump = random.direction() * random.uniform(0.1, 1);
    for (std::size_t length = 1 + random.below(10); length-- > 0;)
      *staged.markers.at(f + length, marker) += jump;
  }
  EXPECT_LT(error_between(solve(staged), clean).worst_m, 0.02);
}

TEST_P(LiveAndOffline, ALostArmIsHeldAndReturnsWithoutAPop) {
  Staged staged;
  hide(staged, "LeftArm", {200, 290});
  const Motion motion = solve(staged);
  EXPECT_LT(worst_jolt(motion, staged.motion), 0.012);
  EXPECT_LT(error_between(motion, solve(Staged()), 350).worst_m, 0.005);
  const auto doubts = assess(staged.actor, staged.markers, motion).doubts;
  EXPECT_THAT(doubts, testing::Contains(
                          testing::Field(&SuspectRange::reason, testing::HasSubstr("LeftArm"))));
}

TEST_P(LiveAndOffline, EmptyAndScrambledFramesDoNotEndTheSolve) {
  Staged staged;
  hide(staged, "Hips", {0, 10});
  hide(staged, "Hips", {300, 400});
  Random random(3);
  for (std::size_t m = 0; m < staged.markers.names.size(); ++m) {
    staged.markers.at(500, m) = random.normal3(2);
    staged.markers.at(520, m) = random.normal3(1e6);
  }
  const Motion motion = solve(staged);
  EXPECT_FALSE(motion.frames[350].tracked);
  EXPECT_LT(error_between(motion, solve(Staged()), 640).worst_m, 0.01);
  EXPECT_LT((joint_at(motion, 521, "Head") - joint_at(staged.motion, 521, "Head")).norm(), 0.03);
}

TEST_P(LiveAndOffline, FeetRestAtAnyHeightButNotOnATreadmill) {
  Staged staged;
  transform(staged.markers, about(Vec3::UnitX(), radians(8)).toRotationMatrix());
  EXPECT_LT(slide_of(solve(staged), staged.motion), 0.001);

  Staged carried;
  for (std::size_t i = 0; i < carried.markers.samples.size(); ++i) {
    const std::size_t frame = i / carried.markers.names.size();
    carried.markers.samples[i]->z() += 0.8 * static_cast<double>(frame) / carried.markers.rate;
  }
  EXPECT_NEAR(slide_of(solve(carried), carried.motion), 0.8, 0.02);
}

INSTANTIATE_TEST_SUITE_P(SolveTake, LiveAndOffline, testing::Bool());

TEST(SolveTake, ALateLiveStartAgreesAfterHalfASecond) {
  const Staged staged;
  const Motion early = solve_take(staged.actor, staged.markers, {.live = true}).motion;
  for (std::size_t start = 37; start + 80 < early.frames.size(); start += 131) {
    std::vector<std::size_t> frames(61);
    std::iota(frames.begin(), frames.end(), start);
    const Motion late =
        solve_take(staged.actor, select_frames(staged.markers, frames), {.live = true}).motion;
    for (const Joint& joint : late.skeleton.joints) {
      if (joint.name.ends_with("Leg") || joint.name.ends_with("Foot") ||
          joint.name.ends_with("ToeBase"))
        continue;
      EXPECT_LT((joint_at(late, 60, joint.name) - joint_at(early, start + 60, joint.name)).norm(),
                0.002)
          << joint.name << " from " << start;
    }
  }
}

TEST(SolveTake, SmoothingRemovesNoise) {
  const Staged staged("CMU", {}, 0.001);
  const auto error = [&](bool smooth) {
    return error_between(solve_take(staged.actor, staged.markers, {.smooth = smooth}).motion,
                         staged.motion)
        .mean_m;
  };
  EXPECT_LT(error(true), 0.8 * error(false));
}

}  // namespace
}  // namespace sinew::test
