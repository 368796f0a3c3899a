#include "core/ik/tree_solver.hpp"

#include <gtest/gtest.h>

#include <Eigen/Cholesky>

#include "core/ik/self_collision.hpp"
#include "core/ik/two_bone_ik.hpp"
#include "core/math/random.hpp"
#include "core/math/rotation.hpp"
#include "formats/template_file.hpp"
#include "tests/core/poses.hpp"

namespace sinew {
namespace {

using test::moved;
using test::random_pose;

TEST(TreeSolver, TakesTheStepOfADenseSolveWithNumericDerivatives) {
  constexpr double kDamping = 0.01;
  const Skeleton& skeleton = human_skeleton();
  Random random(1);
  for (int trial = 0; trial < 5; ++trial) {
    const Pose start = random_pose(skeleton, random, 0.5);
    const auto count = static_cast<Eigen::Index>(3 * skeleton.size() + 3);
    Eigen::MatrixXd normal = Eigen::MatrixXd::Zero(count, count);
    normal.diagonal().tail(count - 3).setConstant(kDamping);
    Eigen::VectorXd gradient = Eigen::VectorXd::Zero(count);
    TreeSolver solver(skeleton);
    solver.begin(start);
    for (JointIndex j = 0; j < skeleton.size(); ++j) solver.add_rotation(j, Vec3::Zero(), kDamping);
    for (std::size_t point = 0; point < 40; ++point) {
      const JointIndex bone = random.below(skeleton.size());
      const Vec3 offset = random.normal3(0.1);
      const Vec3 wanted = random.normal3(0.005);
      const double weight = random.uniform(0.5, 2);
      const auto place = [&](const Eigen::VectorXd& step) {
        return world_from_joint(skeleton, moved(skeleton, start, step), bone) * offset;
      };
      Eigen::MatrixXd slope(3, count);
      for (Eigen::Index i = 0; i < count; ++i) {
        const Eigen::VectorXd nudge = 1e-6 * Eigen::VectorXd::Unit(count, i);
        slope.col(i) = (place(nudge) - place(-nudge)) / 2e-6;
      }
      // Every other point may slide across its direction.
      const Vec3 direction = wanted.normalized();
      const Mat3 firmness =
          weight * (point % 2 == 0 ? Mat3::Identity() : Mat3(direction * direction.transpose()));
      normal += slope.transpose() * firmness * slope;
      gradient += slope.transpose() * (weight * wanted);
      if (point % 2 == 0) {
        solver.add_point(bone, solver.world()[bone] * offset, wanted, weight);
      } else {
        solver.add_plane(bone, solver.world()[bone] * offset, direction, wanted.norm(), weight);
      }
    }
    const Pose expected = moved(skeleton, start, normal.llt().solve(gradient));
    Pose stepped = start;
    EXPECT_GT(solver.step(stepped), 0.005);
    EXPECT_LT((stepped.root_position - expected.root_position).norm(), 2e-5);
    for (JointIndex j = 0; j < skeleton.size(); ++j) {
      EXPECT_LT(stepped.rotations[j].angularDistance(expected.rotations[j]), 1e-4)
          << skeleton[j].name;
    }
  }
}

// Holds every joint but `free` still, and asks its bone to face as `wanted` has it.
void step_toward(TreeSolver& solver, JointIndex free, const Quat& wanted, Pose& pose) {
  solver.begin(pose);
  solver.add_point(0, pose.root_position, Vec3::Zero(), 1e3);
  for (JointIndex j = 0; j < pose.rotations.size(); ++j)
    solver.add_rotation(j, Vec3::Zero(), j == free ? 0 : 1e3);
  solver.add_orientation(
      free, log_rotation(wanted * Quat(solver.world()[free].rotation).conjugate()), 0.01);
  solver.step(pose);
}

TEST(TreeSolver, AJointStopsAtItsLimitAndLeavesItAtOnce) {
  struct Case {
    const char* joint;
    Vec3 axis;
    double limit_degrees;
  };
  const Skeleton& skeleton = human_skeleton();
  for (const Case& test :
       {Case{"LeftLeg", -Vec3::UnitX(), 8}, Case{"RightLeg", -Vec3::UnitX(), 8},
        Case{"RightForeArm", -Vec3::UnitY(), 8}, Case{"Head", -Vec3::UnitX(), 65}}) {
    const JointIndex joint = skeleton.index_of(test.joint);
    TreeSolver solver(skeleton);
    Pose pose = rest_pose(skeleton);
    for (int step = 0; step < 10; ++step)
      step_toward(solver, joint, about(test.axis, radians(test.limit_degrees + 20)), pose);
    EXPECT_TRUE(solver.at_limit(joint));
    EXPECT_NEAR(degrees(log_rotation(pose.rotations[joint]).dot(test.axis)), test.limit_degrees,
                0.01)
        << test.joint;
    step_toward(solver, joint, about(test.axis, radians(test.limit_degrees - 3)), pose);
    EXPECT_NEAR(degrees(log_rotation(pose.rotations[joint]).dot(test.axis)), test.limit_degrees - 3,
                0.05)
        << test.joint;
  }
}

TEST(JointLimits, TheOutwardAxisLeavesTheRangeAndItsOppositeReturns) {
  Random random(2);
  for (const Joint& joint : human_skeleton().joints) {
    for (int trial = 0; trial < 50 && joint.kind == JointKind::kBall; ++trial) {
      Quat rotation = random.rotation();
      if (!joint.limits.clamp(rotation)) continue;
      const auto axes = joint.limits.outward_axes(rotation);
      ASSERT_TRUE(axes[0] || axes[1]);
      if (axes[0] && axes[1]) continue;
      const Vec3 outward = axes[0] ? *axes[0] : *axes[1];
      Quat out = about(outward, 1e-3) * rotation;
      Quat in = about(outward, -1e-3) * rotation;
      Quat along = about(outward.unitOrthogonal(), 1e-3) * rotation;
      const Quat before = along;
      EXPECT_TRUE(joint.limits.clamp(out));
      EXPECT_FALSE(joint.limits.clamp(in));
      joint.limits.clamp(along);
      EXPECT_LT(along.angularDistance(before), 2e-5) << joint.name;
    }
  }
}

TEST(JointLimits, EachRightJointMirrorsItsTwin) {
  Random random(3);
  const Skeleton& skeleton = human_skeleton();
  for (const Joint& joint : skeleton.joints) {
    for (int trial = 0; trial < 20; ++trial) {
      Quat own = random.rotation();
      Quat twin(own.w(), own.x(), -own.y(), -own.z());
      joint.limits.clamp(own);
      skeleton[skeleton.index_of(twin_name(joint.name))].limits.clamp(twin);
      EXPECT_LT(twin.angularDistance(Quat(own.w(), own.x(), -own.y(), -own.z())), 1e-6)
          << joint.name;
    }
  }
}

TEST(SelfCollision, AHandThatIsDrawnIntoTheChestStaysOutOfItsCore) {
  const Skeleton& skeleton = human_skeleton();
  const JointIndex hand = skeleton.index_of("LeftHand");
  const Vec3 heart = skeleton.rest_position(skeleton.index_of("Spine1")) + Vec3(0.05, 0.06, 0.03);
  const auto distance_left = [&](bool collide) {
    TreeSolver solver(skeleton);
    SelfCollision collision(skeleton);
    Pose pose = rest_pose(skeleton);
    reach(skeleton, skeleton.index_of("LeftArm"), heart + Vec3(0, 0, 0.25), {1, -1, 0}, pose);
    for (int step = 0; step < 200; ++step) {
      solver.begin(pose);
      solver.add_point(0, pose.root_position, Vec3::Zero(), 1e3);
      for (JointIndex j = 0; j < skeleton.size(); ++j)
        solver.add_rotation(j, Vec3::Zero(), skeleton[j].name.ends_with("Arm") ? 0.1 : 1e3);
      solver.add_point(hand, solver.world()[hand].position, heart - solver.world()[hand].position,
                       0.3);
      if (collide) collision.add_to(solver, pose);
      solver.step(pose);
    }
    return (world_from_joint(skeleton, pose, hand).translation - heart).norm();
  };
  EXPECT_LT(distance_left(false), 0.01);
  EXPECT_GT(distance_left(true), 0.06);
}

TEST(TwoBoneIk, LinksOfTwoAndOneOnASliderReachOneOneOne) {
  // The slider takes the target's z, and the links the rest.
  const Vec3 target(1, 1, 1);
  const auto [lift, bend] = two_bone_angles(2, 1, target.head<2>().norm());
  EXPECT_NEAR(degrees(std::atan2(target.y(), target.x()) - lift), 17.11, 0.005);
  EXPECT_NEAR(degrees(bend), 138.59, 0.005);
  EXPECT_EQ(two_bone_angles(2, 1, 5).bend, 0);
  EXPECT_DOUBLE_EQ(two_bone_angles(2, 1, 0).bend, kPi);
}

TEST(TwoBoneIk, EveryLimbLandsOnItsTargetAndBendsTheWayAsked) {
  const Skeleton& skeleton = human_skeleton();
  Random random(4);
  for (const char* name : {"LeftArm", "RightArm", "LeftUpLeg", "RightUpLeg"}) {
    const JointIndex upper = skeleton.index_of(name);
    Pose pose = random_pose(skeleton, random, 0.5);
    const Vec3 root = world_from_joint(skeleton, pose, upper).translation;
    const Vec3 aim = random.direction();
    reach(skeleton, upper, root + 0.4 * aim, aim.unitOrthogonal(), pose);
    EXPECT_LT((world_from_joint(skeleton, pose, upper + 2).translation - root - 0.4 * aim).norm(),
              1e-9);
    EXPECT_GT(
        (world_from_joint(skeleton, pose, upper + 1).translation - root).dot(aim.unitOrthogonal()),
        0.1);
    EXPECT_FALSE(skeleton[upper + 1].limits.clamp(pose.rotations[upper + 1]));
  }
}

}  // namespace
}  // namespace sinew
