#include <gtest/gtest.h>

#include "core/contact/ground.hpp"
#include "core/math/random.hpp"
#include "core/retarget/key_reduction.hpp"
#include "core/retarget/rotations.hpp"
#include "core/retarget/shape/physique.hpp"
#include "core/retarget/shape/standing_rest.hpp"
#include "core/retarget/travel.hpp"
#include "tests/retarget/rigs.hpp"

namespace sinew::test {
namespace {

// The same motion with each joint's axes turned at random, so that its zero pose is a heap.
Motion with_odd_axes(Motion motion, std::uint64_t seed) {
  Random random(seed);
  const auto angle = [&] { return radians(static_cast<double>(random.below(360))); };
  Skeleton& skeleton = motion.skeleton;
  for (JointIndex j = 0; j < skeleton.size(); ++j) {
    const Quat axes = exp_rotation({angle(), angle(), angle()});
    for (PoseFrame& frame : motion.frames) frame.pose.rotations[j] *= axes;
    for (JointIndex child = j + 1; child < skeleton.size(); ++child) {
      if (skeleton[child].parent != j) continue;
      skeleton.joints[child].offset = axes.conjugate() * skeleton[child].offset;
      for (PoseFrame& frame : motion.frames)
        frame.pose.rotations[child] = axes.conjugate() * frame.pose.rotations[child];
    }
  }
  return motion;
}

TEST(StandingRest, FindsTheTPoseOfAnyZeroPose) {
  const Character rig = plain_rig();
  for (const std::uint64_t seed : {1, 2}) {
    Motion motion = with_odd_axes(routine(), seed);
    rest_in_t_pose(motion, rig.bones);
    for (const auto& [bone, joint] : rig.bones) {
      const Rigid3 found = placed(motion, 300, joint);
      const Rigid3 truth = placed(routine(), 300, joint);
      EXPECT_LT((found.translation - truth.translation).norm(), 1e-9) << bone;
      const bool measured =
          bone.ends_with("Leg") || bone.ends_with("Arm") || bone.ends_with("Foot");
      EXPECT_LT(degrees(found.rotation.angularDistance(truth.rotation)), measured ? 1 : 20) << bone;
    }
    EXPECT_NEAR(motion.skeleton.rest_position(rig.bones.at("LeftFoot")).y(), 0.075, 0.003);
  }
}

TEST(MotionContacts, AClipThatRunsInPlaceHasItsFloorWhereTheFeetRideTheGround) {
  const Character rig = plain_rig();
  Motion motion{rig.skeleton, 100};
  for (int f = 0; f < 300; ++f) {
    // Back at 1 m/s for 0.6 s, and then forward: first dipping, as toes do, and then in the air.
    const double t = (f % 100) / 100.0;
    Pose& pose = motion.frames.emplace_back(PoseFrame{{f}, rest_pose(rig.skeleton)}).pose;
    const double lift = t < 0.68 ? -0.02 : 0.1;
    pose.root_position += t < 0.6 ? Vec3(0, 0.05, -t) : Vec3(0, 0.05 + lift, 1.5 * (t - 1));
  }
  const ContactBody body = contact_body(Physique(rig));
  set_foot_contacts(body, motion);
  EXPECT_NEAR(find_ground(body, motion).height, 0.05, 0.001);
}

TEST(MotionContacts, AreFoundWithTheFloorAtAnySize) {
  for (const double scale : {0.3, 1.0, 3.0}) {
    const Character rig = plain_rig(scale);
    Motion motion{rig.skeleton, routine().rate, routine().frames};
    for (PoseFrame& frame : motion.frames) {
      frame.pose.root_position = scale * frame.pose.root_position + Vec3(0, 0.4, 0);
      frame.feet = {};
    }
    const ContactBody body = contact_body(Physique(rig));
    set_foot_contacts(body, motion);
    double agreed = 0;
    for (std::size_t f = 0; f < motion.frames.size(); ++f)
      agreed += motion.frames[f].feet[0].any() == routine().frames[f].feet[0].any() ? 1 : 0;
    EXPECT_GT(agreed / static_cast<double>(motion.frames.size()), 0.9) << scale;
    EXPECT_NEAR(find_ground(body, motion).height, 0.4, 0.001) << scale;
  }
}

TEST(Travel, GoesOnTheRootOrAway) {
  const Character rig = game_rig();
  const Motion plain = retarget_offline(routine(), rig);
  Motion rooted = plain;
  move_travel(rooted, rig, {Travel::kOnRoot});
  Motion in_place = plain;
  move_travel(in_place, rig, {Travel::kRemoved});
  const JointIndex hips = rig.bones.at("Hips");
  for (std::size_t f = 0; f < plain.frames.size(); f += 25) {
    const Rigid3 root = placed(rooted, f, 0);
    EXPECT_NEAR(root.translation.y(), 0, 1e-9);
    EXPECT_NEAR((root.rotation * Vec3::UnitY()).y(), 1, 1e-9);
    for (const JointIndex j :
         {hips, rig.bones.at("LeftHand"), rig.skeleton.index_of("ik_foot_r")}) {
      EXPECT_LT((placed(rooted, f, j).translation - placed(plain, f, j).translation).norm(), 1e-9);
      EXPECT_LT(
          (root * placed(in_place, f, j).translation - placed(plain, f, j).translation).norm(),
          1e-9);
    }
    const Rigid3 pelvis = placed(in_place, f, hips);
    EXPECT_LT(level_part(pelvis.translation).norm(), 0.1);
    EXPECT_LT(degrees(radians_apart(pelvis.rotation * Vec3::UnitX(), Vec3::UnitX())), 15);
  }
}

TEST(RootedAtHips, KeepsEveryBonesPathWithRotationsAlone) {
  Character rig = game_rig();
  hang_from(rig, rig.bones.at("LeftFoot"), 0);
  const Motion whole = retarget_offline(routine(), rig);
  const Motion rooted = rooted_at_hips(whole, rig);
  EXPECT_EQ(rooted.skeleton[0].name, "rig:Hips");
  EXPECT_TRUE(rooted.frames[700].pose.shifts.empty());
  for (const auto& [bone, joint] : rig.bones) {
    const JointIndex same = rooted.skeleton.index_of(rig.skeleton[joint].name);
    EXPECT_LT(
        (placed(rooted, 700, same).translation - placed(whole, 700, joint).translation).norm(),
        1e-9)
        << bone;
  }
}

TEST(Resampled, KeepsTheLengthAndThePoses) {
  const Motion slow = resampled(routine(), 30000.0 / 1001);
  EXPECT_EQ(slow.frames.size(), 480U);
  // Its frame 250 is 1001 / 120 seconds in.
  const JointIndex hand = figure_joint("LeftHand");
  EXPECT_LT(
      (placed(slow, 250, hand).translation - placed(routine(), 1001, hand).translation).norm(),
      1e-5);
}

double worst_at_the_skin(const Clip& clip, const Motion& motion) {
  double worst = 0;
  for (std::size_t f = 0; f < motion.frames.size(); ++f) {
    const auto truth = forward_kinematics(motion.skeleton, motion.frames[f].pose);
    const auto shown = forward_kinematics(
        motion.skeleton, sample(clip, motion.skeleton, static_cast<double>(f) / motion.rate));
    for (JointIndex j = 0; j < truth.size(); ++j) {
      for (int axis = 0; axis < 6; ++axis) {
        const Vec3 point = (axis < 3 ? 0.03 : -0.03) * Vec3::Unit(axis % 3);
        worst = std::max(worst, (truth[j] * point - shown[j] * point).norm());
      }
    }
  }
  return worst;
}

TEST(KeyReduction, HoldsTheToleranceThroughTheWholeChain) {
  const Character rig = game_rig();
  Motion motion = retarget_offline(routine(), rig);
  motion.frames.resize(600);
  move_travel(motion, rig, {Travel::kOnRoot});
  std::size_t keys = key_count(to_clip(motion)) / 3;
  for (const double tolerance : {0.0001, 0.0005, 0.02}) {
    const Clip clip = to_reduced_clip(motion, tolerance);
    const double worst = worst_at_the_skin(clip, motion);
    EXPECT_LE(worst, tolerance);
    EXPECT_GT(worst, tolerance / 2);
    EXPECT_GE(measure_stray(clip, motion).worst_m, worst);
    EXPECT_LT(key_count(clip), keys);
    keys = key_count(clip);
  }
}

TEST(KeyReduction, HoldsItOnNoiseAndSpinsAndNeedsTwoKeysForALine) {
  Motion motion = standing([](Pose& /*pose*/) {});
  motion.frames.resize(300, motion.frames[0]);
  Random random(3);
  for (std::size_t f = 0; f < motion.frames.size(); ++f) {
    Pose& pose = motion.frames[f].pose;
    pose.root_position.x() = 0.01 * static_cast<double>(f);
    pose.rotations[figure_joint("Head")] = about(Vec3::UnitY(), 0.4 * static_cast<double>(f));
    pose.rotations[figure_joint("LeftArm")] =
        about(Vec3::UnitZ(), 0.01 * static_cast<double>(random.below(50)));
  }
  const Clip clip = to_reduced_clip(motion, 0.0005);
  EXPECT_LE(worst_at_the_skin(clip, motion), 0.0005);
  EXPECT_EQ(clip.tracks[0].position.times.size(), 2U);
  EXPECT_TRUE(clip.tracks[figure_joint("RightArm")].rotation.times.empty());
}

}  // namespace
}  // namespace sinew::test
