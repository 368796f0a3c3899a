#include <gmock/gmock.h>

#include "core/retarget/profile.hpp"
#include "sim/characters.hpp"
#include "tests/retarget/posing.hpp"

namespace sinew::test {
namespace {

constexpr std::size_t kSettled = 30;

// The vertices that this very bone weighs most on.
std::vector<Vec3> own_skin(const Character& rig, const Pose& pose, const std::string& bone,
                           const std::string& next) {
  std::vector<Vec3> points = skin_of(rig, pose, bone);
  const std::vector<Vec3> below = skin_of(rig, pose, next);
  std::erase_if(points, [&](const Vec3& point) { return std::ranges::count(below, point) > 0; });
  return points;
}

double least_distance(const std::vector<Vec3>& some, const std::vector<Vec3>& others) {
  double least = HUGE_VAL;
  for (const Vec3& one : some) {
    for (const Vec3& other : others) least = std::min(least, (one - other).squaredNorm());
  }
  return std::sqrt(least);
}

class KeptContactsOn : public testing::TestWithParam<std::tuple<const char*, bool>> {
 protected:
  Pose shown(const Motion& motion) const {
    if (std::get<bool>(GetParam())) return retarget_live(motion, rig).frames[kSettled].pose;
    return retarget_take(source_of(motion), rig, {.floor_m = 0}).motion.frames[kSettled].pose;
  }

  Character rig = built_in_character(std::get<0>(GetParam())).value();
};

TEST_P(KeptContactsOn, ABodyLiesOnTheFloorByItsSkin) {
  EXPECT_NEAR(lowest_of(skin_of(rig, shown(holding_pose(on_the_back, false)), "Hips")), 0, 0.012);
}

TEST_P(KeptContactsOn, KneesRestOnTheFloorAndPalmsLieFlat) {
  const Pose pose = shown(holding_pose(on_all_fours, false));
  EXPECT_GT(lowest_of(skin_of(rig, pose, "Hips")), -0.012);
  EXPECT_LT(lowest_of(own_skin(rig, pose, "LeftUpLeg", "LeftFoot")), 0.012);
  EXPECT_LT(lowest_of(skin_of(rig, pose, "RightHand")), 0.012);
  const auto at = [&](const char* bone) {
    return world_from_joint(rig.skeleton, pose, rig.bones.at(bone)).translation;
  };
  EXPECT_LT(std::abs((at("RightHandMiddle1") - at("RightHand")).normalized().y()),
            std::sin(radians(20)));
}

TEST_P(KeptContactsOn, AHandLiesOnTheThighAndNotInIt) {
  const Pose pose = shown(holding_pose(seated));
  const std::vector<Vec3> hand = skin_of(rig, pose, "LeftHand");
  const std::vector<Vec3> thigh = own_skin(rig, pose, "LeftUpLeg", "LeftLeg");
  const Capsule bone{world_from_joint(rig.skeleton, pose, rig.bones.at("LeftUpLeg")).translation,
                     world_from_joint(rig.skeleton, pose, rig.bones.at("LeftLeg")).translation};
  const auto radius = [&](const Vec3& point) { return bone.distance(point); };
  const Vec3 deepest = std::ranges::min(hand, {}, radius);
  const Vec3 beneath =
      std::ranges::min(thigh, {}, [&](const Vec3& point) { return (point - deepest).norm(); });
  EXPECT_NEAR(radius(deepest), radius(beneath), 0.025);
}

TEST_P(KeptContactsOn, FeetThatPassCloseByDoNotPassThroughEachOther) {
  Motion walk = holding_pose([](Pose& /*pose*/) {});
  walk.frames.resize(90, walk.frames[0]);
  for (std::size_t f = 0; f < walk.frames.size(); ++f) {
    Pose& pose = walk.frames[f].pose;
    pose.root_position.y() -= 0.03;
    reach_both(pose, "UpLeg", {0.035, 0.075, 0}, Vec3::UnitZ());
    reach(human_skeleton(), figure_joint("LeftUpLeg"),
          {0.035, 0.11, 0.012 * (static_cast<double>(f) - kSettled)}, Vec3::UnitZ(), pose);
    level_feet(pose);
    walk.frames[f].feet[0] = {};
  }
  const Pose pose = shown(walk);
  const auto sideways = [](const Vec3& point) { return point.x(); };
  EXPECT_GT(std::ranges::min(skin_of(rig, pose, "LeftFoot"), {}, sideways).x(),
            std::ranges::max(skin_of(rig, pose, "RightFoot"), {}, sideways).x() - 0.008);
}

INSTANTIATE_TEST_SUITE_P(Characters, KeptContactsOn,
                         testing::Combine(testing::Values("sprinter", "brute"), testing::Bool()));

TEST(KeptContactsOffline, ASeatKeepsItsHeightInTheScaledWorld) {
  const Character rig = built_in_character("brute").value();
  const RetargetedTake take = retarget_take(source_of(holding_pose(seated)), rig);
  const Pose& pose = take.motion.frames[kSettled].pose;
  std::vector<Vec3> seat = skin_of(rig, pose, "Hips");
  std::erase_if(seat, [&](const Vec3& point) { return point.z() > pose.root_position.z() + 0.1; });
  EXPECT_NEAR(lowest_of(seat), 0.43 * take.scale, 0.025);
}

TEST(KeptContactsOffline, BothHandsKeepTheirGripAndThePropFollowsShortArms) {
  SourceMotion source = source_of(holding_pose(hands_ahead));
  add_bar(source);
  for (const double arms : {0.55, 1.4}) {
    Character rig = game_rig();
    stretch(rig, {"ForeArm", "Hand"}, arms);
    const RetargetedTake take = retarget_take(source, rig);
    const Vec3 bar = take.props.at(0).frames[kSettled].pose.root_position;
    for (std::size_t side = 0; side < 2; ++side) {
      const Vec3 knuckle = bone_at(take.motion, rig, sided(side, "HandMiddle1"), kSettled) - bar;
      EXPECT_NEAR(knuckle.x(), 0.15 * outward(side).x(), 0.025) << arms;
      EXPECT_LT(knuckle.tail<2>().norm(), 0.06) << arms;
    }
    const JointIndex finger = rig.bones.at("LeftHandMiddle2");
    EXPECT_GT(log_rotation(take.motion.frames[kSettled].pose.rotations[finger]).norm(),
              radians(45));
    EXPECT_EQ(bar.z() < 0.43 * take.scale - 0.04, arms < 1) << bar.z();
  }
}

TEST(KeptContactsOffline, PartnersOfUnlikeSizeShareAWorldAndHoldHands) {
  const Character small = built_in_character("sprinter").value();
  const Character large = built_in_character("brute").value();
  const auto takes =
      retarget_scene({source_of(holding_pose(hands_ahead)), source_of(holding_pose(as_partner))},
                     std::array{&small, &large});
  EXPECT_EQ(takes[0].scale, takes[1].scale);
  const Pose& one = takes[0].motion.frames[kSettled].pose;
  const Pose& other = takes[1].motion.frames[kSettled].pose;
  EXPECT_LT(least_distance(skin_of(small, one, "LeftHand"), skin_of(large, other, "RightHand")),
            0.015);
  EXPECT_LT(least_distance(skin_of(small, one, "RightHand"), skin_of(large, other, "LeftHand")),
            0.015);
}

TEST(KeptContactsOffline, ARunnerOnATreadmillLandsOnTheBelt) {
  Motion walk = holding_pose([](Pose& /*pose*/) {});
  walk.frames.resize(300, walk.frames[0]);
  for (std::size_t f = 0; f < walk.frames.size(); ++f) {
    PoseFrame& frame = walk.frames[f];
    frame.feet = {};
    frame.pose.root_position.y() += 0.2 - 0.07;
    for (std::size_t side = 0; side < 2; ++side) {
      const double phase = static_cast<double>((f + 30 * side) % 60) / 30;
      const double back = phase < 1 ? phase : 1 - ease(phase - 1);
      const double lift = phase < 1 ? 0 : 0.12 * square(std::sin(kPi * phase));
      reach(human_skeleton(), figure_joint(sided(side, "UpLeg")),
            {0.1 * outward(side).x(), 0.275 + lift, 0.28 - 0.56 * back}, Vec3::UnitZ(), frame.pose);
    }
    level_feet(frame.pose);
  }
  const Character rig = built_in_character("brute").value();
  const RetargetedTake take = retarget_take(source_of(walk), rig);
  EXPECT_NEAR(take.floor_m, 0.2, 0.01);
  for (std::size_t f = 125; f < 145; ++f) {
    EXPECT_NEAR(lowest_of(skin_of(rig, take.motion.frames[f].pose, "LeftFoot")), 0, 0.005) << f;
    const Vec3 step =
        bone_at(take.motion, rig, "LeftFoot", f + 1) - bone_at(take.motion, rig, "LeftFoot", f);
    EXPECT_NEAR(step.z() * walk.rate, -1.12 * take.scale, 0.03) << f;
  }
}

TEST(KeptContactsOffline, NeitherASwordNorABellyThatNoPoseClearsDragsTheBody) {
  const Motion plain = retarget_offline(routine(), plain_rig());
  const auto with_part = [](const char* bone, const Vec3& to, double radius) {
    Character rig = plain_rig();
    rig.parts.push_back({rig.bones.at(bone), Vec3::Zero(), to, radius, radius});
    return rig;
  };
  for (const Character& rig :
       {with_part("LeftHand", {0.1, 0, 1.2}, 0.1), with_part("Spine", {0, 0.2, 0}, 0.55)}) {
    const Motion shown = retarget_offline(routine(), rig);
    EXPECT_LT(slide_m_s(shown, rig), 0.002);
    // While it walks.
    for (std::size_t f = 0; f < 900; f += 10)
      ASSERT_LT((bone_at(shown, rig, "Hips", f) - bone_at(plain, rig, "Hips", f)).norm(), 0.2) << f;
  }
}

TEST(KeptContactsOffline, AContactThatIsAddedIsMade) {
  const Character rig = built_in_character("sprinter").value();
  SourceMotion source = source_of(
      holding_pose([](Pose& pose) { reach_both(pose, "Arm", {0.28, 0.91, 0.1}, -Vec3::UnitZ()); }));
  source.contact_edits.push_back(
      {true, {{{SegmentRole::kHand, 1}, Surface::kSelf, 0, {SegmentRole::kHead}}, {0, 40}}});
  const Pose pose = retarget_take(source, rig).motion.frames[kSettled].pose;
  EXPECT_LT(least_distance(skin_of(rig, pose, "LeftHand"), skin_of(rig, pose, "Head")), 0.04);
}

TEST(KeptContactsOffline, AContactThatIsRemovedOrWeakenedIsLetGo) {
  Character rig = plain_rig();
  stretch(rig, {"ForeArm", "Hand"}, 1.4);
  SourceMotion source = source_of(holding_pose(hands_ahead));
  const auto wrist = [&](const SourceMotion& from) {
    return bone_at(retarget_take(from, rig).motion, rig, "LeftHand", kSettled);
  };
  const Vec3 free = wrist(source);
  add_bar(source);
  EXPECT_GT((wrist(source) - free).norm(), 0.05);
  SourceMotion edited = source;
  edited.contact_edits.push_back({false, {{{SegmentRole::kHand, 1}, Surface::kProp}, {0, 40}}});
  EXPECT_LT((wrist(edited) - free).norm(), 0.015);
  rig.profile = std::make_shared<CharacterProfile>(CharacterProfile{.strengths = {.props = 0}});
  EXPECT_LT((wrist(source) - free).norm(), 0.002);
}

}  // namespace
}  // namespace sinew::test
