#include "core/ik/marker_ik.hpp"

#include <gtest/gtest.h>

#include "core/ik/cold_start.hpp"
#include "formats/marker_sets.hpp"
#include "sim/performer.hpp"
#include "tests/core/poses.hpp"

namespace sinew::test {
namespace {

class OneFrame : public testing::Test {
 protected:
  std::vector<Sample> markers_of(const Pose& pose) const {
    const std::vector<Vec3> places = marker_positions(actor, pose);
    return {places.begin(), places.end()};
  }

  // With no prior, the true pose is the best one.
  static constexpr IkOptions kExact{
      .max_steps = 30, .small_step = 1e-5, .damping = 1e-6, .stiffness = 0, .collide = false};

  Random random{3};
  Actor actor = make_actor(built_in_marker_set("CMU"));
  MarkerIk ik{actor};
  Pose truth = random_pose(actor.skeleton, random, 0.4);
};

TEST_F(OneFrame, ANearbyPoseIsBroughtToTheTruth) {
  Pose pose =
      moved(actor.skeleton, truth, Eigen::VectorXd::Constant(3 * actor.skeleton.size() + 3, 0.05));
  ASSERT_GT(furthest_joint(actor.skeleton, pose, truth), 0.1);
  EXPECT_LT(ik.refine(markers_of(truth), pose, kExact).mean_residual_m, 5e-5);
  EXPECT_LT(furthest_joint(actor.skeleton, pose, truth), 5e-4);
}

TEST_F(OneFrame, AMarkerThatIsFarOffAloneIsLetGo) {
  std::vector<Sample> markers = markers_of(truth);
  const std::size_t knee =
      std::ranges::find(actor.markers, "LKNE", &WornMarker::name) - actor.markers.begin();
  *markers[knee] += Vec3(0.2, 0, 0);
  Pose pose = truth;
  ik.refine(markers, pose, kExact);
  EXPECT_LT(furthest_joint(actor.skeleton, pose, truth), 5e-4);
  EXPECT_LT(ik.weight_of(knee), 1e-4);
}

TEST_F(OneFrame, ALimbWithNoMarkerKeepsItsAngles) {
  std::vector<Sample> markers = markers_of(truth);
  const JointIndex elbow = actor.skeleton.index_of("LeftForeArm");
  for (std::size_t m = 0; m < markers.size(); ++m) {
    if (actor.skeleton.is_below(actor.markers[m].bone, elbow)) markers[m].reset();
  }
  Pose pose = truth;
  ik.refine(markers, pose, {.collide = false});
  EXPECT_EQ(ik.support()[elbow], 0);
  EXPECT_LT(pose.rotations[elbow + 1].angularDistance(truth.rotations[elbow + 1]), 1e-4);
}

TEST_F(OneFrame, MarkersPastALimitLeaveTheJointAtIt) {
  const JointIndex knee = actor.skeleton.index_of("RightLeg");
  truth.rotations[knee] = about(Vec3::UnitX(), radians(-30));
  Pose pose = truth;
  pose.rotations[knee].setIdentity();
  ik.refine(markers_of(truth), pose, {.max_steps = 3});
  EXPECT_NEAR(degrees(log_rotation(pose.rotations[knee]).x()), -8, 0.01);
}

TEST_F(OneFrame, AColdStartFindsABodyInAnyPose) {
  int found = 0;
  for (int trial = 0; trial < 40; ++trial) {
    truth = random_pose(actor.skeleton, random, 0.5);
    Pose pose;
    ik.solve_cold(markers_of(truth), pose, kExact);
    found += furthest_joint(actor.skeleton, pose, truth) < 0.005 ? 1 : 0;
  }
  EXPECT_GE(found, 39);
}

TEST_F(OneFrame, OneOfALimbsAimsIsItsTrueOne) {
  for (const BodyPart& limb : template_of(actor.skeleton).parts) {
    if (!limb.is_limb()) continue;
    const std::vector<Placement> world = forward_kinematics(actor.skeleton, truth);
    const std::vector points{world[limb.middle].position, world[limb.end].position, Vec3(9, 9, 9)};
    const auto aims = limb_aims(actor.skeleton, limb, world[limb.root].position, points);
    const auto is_true = [&](const LimbAim& aim) {
      return (aim.middle - points[0]).norm() + (aim.end - points[1]).norm() < 1e-9;
    };
    EXPECT_EQ(std::ranges::count_if(aims, is_true), 1) << limb.name;
  }
}

}  // namespace
}  // namespace sinew::test
