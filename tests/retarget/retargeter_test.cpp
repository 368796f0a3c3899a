#include <gtest/gtest.h>

#include "core/ik/two_bone_ik.hpp"
#include "core/math/statistics.hpp"
#include "core/retarget/rotations.hpp"
#include "core/retarget/shape/anatomy.hpp"
#include "core/retarget/shape/t_pose.hpp"
#include "formats/template_file.hpp"
#include "sim/characters.hpp"
#include "tests/retarget/posing.hpp"
#include "tests/retarget/rigs.hpp"

namespace sinew::test {
namespace {

// The furthest that these bones are from those of a motion with the figure's joints.
double worst_apart(const Motion& shown, const Character& rig, const Motion& source,
                   const std::vector<std::string>& bones) {
  double worst = 0;
  for (std::size_t f = 0; f < shown.frames.size(); f += 3) {
    for (const std::string& bone : bones) {
      const Vec3 truth = placed(source, f, figure_joint(bone)).translation;
      worst = std::max(worst, (bone_at(shown, rig, bone, f) - truth).norm());
    }
  }
  return worst;
}

TEST(Retargeter, LeavesTheSameRigUnchanged) {
  const Motion shown = retarget_offline(routine(), named_character(human_skeleton()));
  for (std::size_t f = 0; f < shown.frames.size(); ++f) {
    ASSERT_EQ(shown.frames[f].pose.root_position, routine().frames[f].pose.root_position);
    ASSERT_EQ(shown.frames[f].pose.rotations, routine().frames[f].pose.rotations);
  }
}

TEST(Retargeter, MovesALikeBodyAlikeHoweverItIsRigged) {
  Character loose_feet = with_root(plain_rig());
  for (const char* bone : {"LeftFoot", "RightFoot", "LeftUpLeg", "Spine"})
    hang_from(loose_feet, loose_feet.bones.at(bone), 0);
  const Motion plain = retarget_live(routine(), plain_rig());
  // The legs do change: the performer's stiff toes scuff the floor, and are lifted out of it.
  EXPECT_LT(worst_apart(plain, plain_rig(), routine(), {"Hips", "Head", "LeftHand"}), 0.01);
  for (const Character& rig : {in_a_pose(plain_rig()), loose_feet}) {
    EXPECT_LT(worst_apart(retarget_live(routine(), rig), rig, plain,
                          {"Head", "LeftHand", "RightForeArm", "LeftLeg", "RightToeBase"}),
              1e-5);
  }
}

TEST(Retargeter, KeepsLimbsAndPlantedFeetOnOtherBodies) {
  Character bare = plain_rig();
  for (const char* bone :
       {"Spine1", "Neck", "LeftShoulder", "RightShoulder", "LeftToeBase", "RightToeBase"})
    bare.bones.erase(bone);
  Character legs_on_spine = plain_rig();
  for (const char* bone : {"LeftUpLeg", "RightUpLeg"})
    hang_from(legs_on_spine, legs_on_spine.bones.at(bone), legs_on_spine.bones.at("Spine"));
  Character stilts = plain_rig();
  stretch(stilts, {"Foot"}, 1.8);
  stretch(stilts, {"UpLeg"}, 2);
  const std::map<std::string, Character> rigs{
      {"half", plain_rig(0.5)}, {"double", plain_rig(2)},         {"game", in_a_pose(game_rig())},
      {"bare", bare},           {"legs on spine", legs_on_spine}, {"stilts", stilts}};
  for (const auto& [name, rig] : rigs) {
    for (const Motion& shown : {retarget_live(routine(), rig), retarget_offline(routine(), rig)}) {
      EXPECT_LT(slide_m_s(shown, rig), 0.002) << name;
      EXPECT_LT(limb_error_degrees(shown, rig), name == "stilts" ? 4 : 3) << name;
    }
  }
}

TEST(Retargeter, ScalesTheStrideToTheLegs) {
  const Character rig = plain_rig(2);
  const Vec3 truth = placed(routine(), 400, 0).translation;
  EXPECT_LT((bone_at(retarget_offline(routine(), rig), rig, "Hips", 400) - 2 * truth).norm(), 0.01);
}

TEST(Retargeter, PutsTheSkinsSoleOnTheFloor) {
  Motion raised = routine();
  for (PoseFrame& frame : raised.frames) frame.pose.root_position.y() += 0.02;
  for (const std::string_view name : kBuiltInCharacters) {
    const Character rig = built_in_character(name).value();
    for (const Motion& shown : {retarget_live(raised, rig), retarget_offline(raised, rig)}) {
      std::vector<double> planted;
      for (std::size_t f = 0; f < shown.frames.size(); f += 40) {
        const double height = lowest_of(skin_of(rig, shown.frames[f].pose, "LeftFoot"));
        EXPECT_GT(height, -0.003) << name << ", frame " << f;
        if (raised.frames[f].feet[0].hold == FootHold::kWhole) planted.push_back(height);
      }
      EXPECT_LT(quantile(planted, 0.9), 0.002) << name;
      EXPECT_LT(slide_m_s(shown, rig), 0.003) << name;
    }
  }
}

TEST(Retargeter, KneesDoNotPopAtFullStretch) {
  // The hips rise until the legs lock, and sway, over feet that stay.
  Motion motion = standing([](Pose& /*pose*/) {});
  motion.frames.resize(240, motion.frames[0]);
  for (std::size_t f = 0; f < motion.frames.size(); ++f) {
    Pose& pose = motion.frames[f].pose;
    const double phase = static_cast<double>(f) / 20;
    pose.root_position +=
        Vec3(0.02 * std::sin(phase), -0.0003 - 0.03 * square(square(std::sin(phase))), 0);
    reach_both(pose, "UpLeg", {0.09, 0.075, 0}, Vec3::UnitZ());
    for (const char* foot : {"LeftFoot", "RightFoot"})
      rotation_in_world(pose, foot, Quat::Identity());
  }
  Character rig = plain_rig();
  stretch(rig, {"Leg"}, 0.5);
  stretch(rig, {"UpLeg"}, 2);
  const auto worst_jerk = [](const Motion& of, JointIndex knee) {
    const auto bend = [&](std::size_t f) {
      return twist_about_x(of.frames[f].pose.rotations[knee]);
    };
    double worst = 0;
    for (std::size_t f = 2; f < of.frames.size(); ++f)
      worst = std::max(worst, std::abs(bend(f) - 2 * bend(f - 1) + bend(f - 2)));
    return worst;
  };
  EXPECT_LT(worst_jerk(retarget_live(motion, rig), rig.bones.at("LeftLeg")),
            1.5 * worst_jerk(motion, figure_joint("LeftLeg")));
}

TEST(Retargeter, HandsThatMeetStillMeet) {
  const Motion clap = standing([](Pose& pose) {
    reach_both(pose, "Arm", {0.025, 1.2, 0.3}, {1, -1, 0});
    point_hands_forward(pose);
  });
  for (const double shoulders : {0.5, 2.0}) {
    Character rig = plain_rig();
    stretch(rig, {"Arm"}, shoulders);
    const Motion shown = retarget_live(clap, rig);
    const Vec3 apart = bone_at(shown, rig, "LeftHand") - bone_at(shown, rig, "RightHand");
    EXPECT_LT((apart - Vec3(0.05, 0, 0)).norm(), 0.01) << shoulders;
  }
}

TEST(Retargeter, AHandOnTheFloorStaysOnItWithShortArmsOrLong) {
  const Motion crouch = standing([](Pose& pose) {
    pose.root_position = {0, 0.5, -0.25};
    pose.rotations[0] = about(Vec3::UnitX(), radians(85));
    reach_both(pose, "UpLeg", {0.12, 0.075, -0.3}, Vec3::UnitZ());
    for (const char* foot : {"LeftFoot", "RightFoot"})
      rotation_in_world(pose, foot, Quat::Identity());
    reach_both(pose, "Arm", {0.2, 0.025, 0.25}, -Vec3::UnitZ());
    point_hands_forward(pose);
  });
  ASSERT_NEAR(placed(crouch, 0, figure_joint("LeftHand")).translation.y(), 0.025, 1e-6);
  for (const double arms : {0.6, 1.5}) {
    Character rig = plain_rig();
    stretch(rig, {"ForeArm", "Hand"}, arms);
    const Motion shown = retarget_live(crouch, rig);
    EXPECT_NEAR(bone_at(shown, rig, "LeftHand").y(), 0.025 * arms, 0.01) << arms;
    EXPECT_NEAR(bone_at(shown, rig, "LeftFoot").y(), 0.075, 0.001) << arms;
  }
}

TEST(Retargeter, AHandStaysOnItsProp) {
  const Motion holding =
      standing([](Pose& pose) { reach_both(pose, "Arm", {0.3, 1.2, 0.35}, {1, -1, 0}); });
  const Vec3 palm(0.09, 0, 0);
  const std::array prop{placed(holding, 0, figure_joint("LeftHand")) * palm};
  Character rig = plain_rig();
  stretch(rig, {"ForeArm"}, 1.6);
  const auto gap = [&](std::span<const PlacedProp> props) {
    return (placed(retarget_live(holding, rig, props), 9, rig.bones.at("LeftHand")) * palm -
            prop[0])
        .norm();
  };
  EXPECT_GT(gap({}), 0.1);
  EXPECT_LT(gap(std::array{PlacedProp{{}, prop}}), 0.005);
}

TEST(Retargeter, ArmsStayOutOfABulkyBody) {
  const Motion hanging =
      standing([](Pose& pose) { reach_both(pose, "Arm", {0.2, 0.9, 0.03}, -Vec3::UnitZ()); });
  Character rig = plain_rig();
  rig.parts.push_back({rig.bones.at("Hips"), {0, -0.1, 0}, {0, 0.2, 0}, 0.3, 0.3});
  const Motion shown = retarget_live(hanging, rig);
  ASSERT_LT(level_part(placed(hanging, 0, figure_joint("LeftForeArm")).translation).norm(), 0.22);
  for (const char* bone : {"LeftForeArm", "LeftHand", "RightHand"})
    EXPECT_GT(level_part(bone_at(shown, rig, bone)).norm(), 0.25) << bone;
}

TEST(Retargeter, SpreadsForearmTwistOverTwistBones) {
  const Motion rolled = standing([](Pose& pose) {
    for (const char* hand : {"LeftHand", "RightHand"})
      pose.rotations[figure_joint(hand)] = about(Vec3::UnitX(), 2);
  });
  const Character rig = game_rig();
  const Motion shown = retarget_live(rolled, rig);
  const auto roll = [&](const char* name) {
    return twist_about_x(placed(shown, 9, rig.skeleton.index_of(name)).rotation);
  };
  EXPECT_NEAR(roll("rig:LeftForeArm"), 0, 1e-9);
  EXPECT_NEAR(roll("twist_l"), 1, 1e-9);
  EXPECT_NEAR(roll("twist_r"), 1, 1e-9);
  EXPECT_NEAR(roll("rig:RightHand"), 2, 1e-9);
}

TEST(Retargeter, RelaxesUntrackedFingersAndCopiesTrackedOnes) {
  const Character rig = game_rig();
  const auto droop = [&](const Motion& motion, const char* hand) {
    const Vec3 bone = bone_at(motion, rig, hand + std::string("Index3")) -
                      bone_at(motion, rig, hand + std::string("Index2"));
    return degrees(std::asin(-bone.normalized().y()));
  };
  Motion motion = retarget_live(standing([](Pose& /*pose*/) {}), rig);
  EXPECT_NEAR(droop(motion, "LeftHand"), 35, 10);
  EXPECT_NEAR(droop(motion, "RightHand"), 35, 10);

  for (PoseFrame& frame : motion.frames)
    frame.pose.rotations[rig.bones.at("LeftHandIndex2")] = about(Vec3::UnitZ(), -1);
  Character other = rig;
  other.skeleton.joints[0].name = "another root";
  EXPECT_NEAR(droop(retarget_take({rig, motion}, other).motion, "LeftHand"),
              droop(motion, "LeftHand"), 0.01);
}

TEST(Retargeter, UnrealsIkBonesFollowTheirLimbs) {
  const Character rig = in_a_pose(game_rig());
  const Motion shown = retarget_live(routine(), rig);
  for (const auto& [control, bone] : {std::pair{"ik_foot_l", "LeftFoot"},
                                      {"ik_hand_l", "LeftHand"},
                                      {"ik_hand_gun", "RightHand"}}) {
    const Rigid3 follower = placed(shown, 500, rig.skeleton.index_of(control));
    const Rigid3 leader = placed(shown, 500, rig.bones.at(bone));
    EXPECT_LT((follower.translation - leader.translation).norm(), 1e-9) << control;
    EXPECT_LT(follower.rotation.angularDistance(leader.rotation), 1e-6) << control;
  }
}

TEST(Retargeter, RefusesARigWithoutAMainBone) {
  Character rig = plain_rig();
  rig.bones.erase("RightLeg");
  EXPECT_THROW(Retargeter(human_skeleton(), rig, 60), std::invalid_argument);
}

TEST(TPose, RaisesTheArmsOfAnAPoseAndKeepsATPose) {
  const Character rig = in_a_pose(plain_rig());
  const Rigid3 hand = world_from_joint(rig.skeleton, t_pose(rig), rig.bones.at("RightHand"));
  EXPECT_LT((hand.translation - human_skeleton().rest_position(figure_joint("RightHand"))).norm(),
            0.01);
  for (const Quat& rotation : t_pose(plain_rig()).rotations)
    EXPECT_LT(rotation.vec().norm(), 1e-12);
}

}  // namespace
}  // namespace sinew::test
