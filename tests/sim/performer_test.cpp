#include "sim/performer.hpp"

#include <gtest/gtest.h>

#include "core/body/skeleton_template.hpp"
#include "formats/marker_sets.hpp"
#include "tests/support/namespaces.hpp"

namespace sinew::test {
namespace {

class Performer : public testing::TestWithParam<double> {
 protected:
  const Actor actor = make_actor(built_in_marker_set("CMU"), {.seed = 3, .scale = GetParam()});
  const Motion motion = perform(actor.skeleton, 120, 3);
};

TEST_P(Performer, WhatTouchesTheFloorIsStillAndNothingSinksIn) {
  for (std::size_t side = 0; side < 2; ++side) {
    const Leg leg = legs_of(actor.skeleton)[side];
    int landings = 0;
    for (std::size_t i = 1; i < motion.frames.size(); ++i) {
      const FootContact was = motion.frames[i - 1].feet[side];
      const FootContact is = motion.frames[i].feet[side];
      const Rigid3 before = world_from_joint(actor.skeleton, motion.frames[i - 1].pose, leg.ankle);
      const Rigid3 now = world_from_joint(actor.skeleton, motion.frames[i].pose, leg.ankle);
      const double heel_slide =
          was.heel && is.heel ? (now * leg.heel - before * leg.heel).norm() : 0;
      const double ball_slide = was.toe && is.toe ? (now * leg.ball - before * leg.ball).norm() : 0;
      ASSERT_LT(heel_slide + ball_slide, 1e-6) << i;
      ASSERT_LT(is.heel ? (now * leg.heel).y() : 0, 1e-6) << i;
      ASSERT_GT((now * leg.heel).y(), -1e-6) << i;
      ASSERT_GT((now * leg.ball).y(), leg.ball.y() - leg.heel.y() - 1e-6) << i;
      const Rigid3 toes = world_from_joint(actor.skeleton, motion.frames[i].pose, leg.toes);
      ASSERT_GT((toes * actor.skeleton.bone(leg.toes)).y(), -1e-6) << i;
      landings += is.heel && !was.any() ? 1 : 0;
    }
    EXPECT_EQ(landings, 9);
  }
}

TEST_P(Performer, KeepsWithinJointLimits) {
  for (const PoseFrame& frame : motion.frames) {
    for (JointIndex joint = 0; joint < actor.skeleton.size(); ++joint) {
      Quat rotation = frame.pose.rotations[joint];
      actor.skeleton[joint].limits.clamp(rotation);
      ASSERT_LT(rotation.angularDistance(frame.pose.rotations[joint]), 1e-6)
          << actor.skeleton[joint].name << " in frame " << frame.stamp.index;
    }
  }
}

TEST_P(Performer, MarkersMoveSmoothlyAcrossTheLoopAndStayInTheVolume) {
  const MarkerTake take = record_markers(actor, motion, 0, 1);
  for (std::size_t i = 0; i < take.frame_count; ++i) {
    for (std::size_t marker = 0; marker < take.names.size(); ++marker) {
      const auto at = [&](std::size_t ahead) {
        return *take.at((i + ahead) % take.frame_count, marker);
      };
      ASSERT_LT((at(0) - 2 * at(1) + at(2)).norm() * square(take.rate), 90)
          << take.names[marker] << " in frame " << i;
      ASSERT_LT(std::hypot(at(0).x(), at(0).z()), 1.7 * GetParam());
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Sizes, Performer, testing::Values(0.7, 1.0, 1.15));

TEST(MakeActor, MovesMarkersNoFartherThanAsked) {
  const MarkerSet& set = built_in_marker_set("CMU");
  const Actor actor = make_actor(set, {.proportion_variation = 0, .misplacement_m = 0.02});
  double farthest = 0;
  for (std::size_t i = 0; i < set.markers.size(); ++i) {
    farthest = std::max(farthest, (actor.markers[i].offset - set.markers[i].offset).norm());
  }
  EXPECT_GT(farthest, 0.015);
  EXPECT_LE(farthest, 0.02);
}

}  // namespace
}  // namespace sinew::test
