#include <gmock/gmock.h>

#include "core/humanoid/bone_names.hpp"
#include "core/humanoid/humanoid.hpp"
#include "core/humanoid/name_clue.hpp"
#include "core/math/random.hpp"
#include "core/math/rotation.hpp"
#include "core/math/up_axis.hpp"
#include "formats/bvh/bvh.hpp"
#include "formats/character/character_file.hpp"
#include "tests/humanoid/rig_maker.hpp"
#include "tests/support/files.hpp"

namespace sinew {
namespace {

using test::conventions;
using test::make_rig;
using testing::Contains;
using testing::HasSubstr;
using testing::ThrowsMessage;

// The true bones that were missed, and the joints that were taken for them.
std::string missed_bones(const Character& truth, const BoneMap& found) {
  std::string missed;
  for (const auto& [bone, joint] : truth.bones) {
    const auto taken = found.find(bone);
    if (taken != found.end() && taken->second == joint) continue;
    missed +=
        bone + "=" + (taken == found.end() ? "none" : truth.skeleton[taken->second].name) + " ";
  }
  return missed;
}

Humanoid find_in(const Character& rig, const HumanoidHints& hints = {}) {
  return find_humanoid(rig.skeleton, rig.skin, hints);
}

// One of the 24 ways to lay axes along axes.
Quat rotation_of_axes(unsigned number) {
  const std::size_t quarters = number / 6;
  return world_from_file(kUpAxes[number % 6]) * about(Vec3::UnitY(), kPi / 2 * quarters);
}

Character only_main_bones(Character rig) {
  std::erase_if(rig.bones, [](const auto& entry) {
    return entry.first == "Spine" || !humanoid_bone(entry.first)->required;
  });
  return rig;
}

class EachConvention : public testing::TestWithParam<test::Convention> {};

TEST_P(EachConvention, IsFoundByNameWithoutASkin) {
  for (unsigned seed = 0; seed < 8; ++seed) {
    const Character rig = make_rig(GetParam(), {.seed = seed, .extras = seed >= 4});
    const Humanoid found = find_humanoid(rig.skeleton, {});
    EXPECT_EQ(missed_bones(rig, found.bones), "") << seed;
    EXPECT_THAT(found.guesses, testing::IsEmpty()) << seed;
  }
}

TEST_P(EachConvention, IsFoundByShapeInAnyAxesAndUnit) {
  for (unsigned seed = 0; seed < 24; ++seed) {
    const Character rig =
        make_rig(GetParam(), {.seed = seed, .extras = seed % 2 == 1, .fingers = seed % 5 != 4});
    const double unit = std::array{1.0, 0.01, 0.001}[seed % 3];
    const Quat rotation = rotation_of_axes(seed);
    const Humanoid found =
        find_in(test::transformed(test::without_names(rig), rotation.toRotationMatrix() / unit));
    EXPECT_EQ(missed_bones(rig, found.bones), "") << seed;
    EXPECT_LT(found.world_from_file.angularDistance(rotation.conjugate()), 1e-9) << seed;
    EXPECT_EQ(found.metres_per_unit, unit) << seed;
  }
}

TEST_P(EachConvention, MayHangItsFeetOrLegsFromTheRoot) {
  for (unsigned seed = 0; seed < 6; ++seed) {
    const Character rig = make_rig(
        GetParam(),
        {.seed = seed, .feet_under_root = seed % 3 != 0, .legs_under_root = seed % 3 != 1});
    EXPECT_EQ(missed_bones(rig, find_in(rig).bones), "") << seed;
    EXPECT_EQ(missed_bones(rig, find_in(test::without_names(rig)).bones), "")
        << seed << ", unnamed";
  }
}

INSTANTIATE_TEST_SUITE_P(Humanoid, EachConvention, testing::ValuesIn(conventions()),
                         [](const auto& each) { return each.param.name; });

TEST(Humanoid, HasABoneForEachOfVrmsAfterItsParent) {
  ASSERT_EQ(humanoid_bones().size(), 55);
  EXPECT_EQ(std::ranges::count(humanoid_bones(), true, &HumanoidBone::required), 15);
  for (const HumanoidBone& bone : humanoid_bones()) {
    EXPECT_TRUE(bone.name == "Hips" ||
                (humanoid_bone(bone.parent) != nullptr && humanoid_bone(bone.parent) < &bone));
  }
  EXPECT_EQ(humanoid_bone("LeftHandThumb2")->vrm0, "leftThumbIntermediate");
  EXPECT_EQ(humanoid_bone("LeftHandThumb2")->vrm1, "leftThumbProximal");
  EXPECT_EQ(humanoid_bone("RightHandPinky3")->vrm1, "rightLittleDistal");
}

TEST(Humanoid, ReadsWordsAndNotLettersInAName) {
  EXPECT_EQ(read_name("Armature").part, NamedPart::kNone);
  EXPECT_TRUE(read_name("thigh.l_Armature").is(NamedPart::kThigh));
  EXPECT_TRUE(read_name("Lefthand").is(NamedPart::kHand));
  EXPECT_EQ(read_name("LHipJoint").side, 0);
  EXPECT_EQ(read_name("ring_01_l").side, 0);
  EXPECT_TRUE(read_name("handIK.r").helper);
}

TEST(Humanoid, DoesNotTrustNamesThatTheShapeContradicts) {
  Character rig = make_rig(conventions()[1]);
  const auto swap_names = [&](const std::string& a, const std::string& b) {
    std::swap(rig.skeleton.joints[rig.bones.at(a)].name, rig.skeleton.joints[rig.bones.at(b)].name);
  };
  for (std::size_t side = 0; side < 2; ++side) {
    swap_names(sided(side, "Arm"), sided(side, "UpLeg"));
    swap_names(sided(side, "ForeArm"), sided(side, "Leg"));
    swap_names(sided(side, "Hand"), sided(side, "Foot"));
    swap_names(sided(side, "HandIndex1"), sided(side, "HandPinky1"));
  }
  EXPECT_EQ(missed_bones(rig, find_in(rig).bones), "");
}

TEST(Humanoid, TakesLeftFromTheFeetWhenTheNamesAreMirrored) {
  const Character rig = make_rig(conventions()[2]);
  const Humanoid found = find_in(test::transformed(rig, Vec3(-1, 1, 1).asDiagonal()));
  EXPECT_EQ(found.bones.at("LeftHand"), rig.bones.at("RightHand"));
  EXPECT_THAT(found.guesses, Contains(HasSubstr("named left are on its right")));
}

TEST(Humanoid, StraightensARigThatStandsAskew) {
  const Quat rotation = about(Vec3::UnitY(), radians(35));
  const Humanoid found =
      find_in(test::transformed(make_rig(conventions()[0]), rotation.toRotationMatrix()));
  EXPECT_LT(found.world_from_file.angularDistance(rotation.conjugate()), 1e-9);
}

TEST(Humanoid, FollowsHintsOverItsOwnGuesses) {
  const Character rig = make_rig(conventions()[0]);
  HumanoidHints hints;
  hints.bones = {{"LeftHand", "lefthandmiddle0"}, {"Spine", "Spine3"}, {"RightToeBase", ""}};
  hints.metres_per_unit = 2;
  const Humanoid found = find_in(rig, hints);
  EXPECT_EQ(rig.skeleton[found.bones.at("LeftHand")].name, "LeftHandMiddle0");
  EXPECT_EQ(found.bones.at("LeftForeArm"), rig.bones.at("LeftForeArm"));
  EXPECT_EQ(found.bones.at("RightHand"), rig.bones.at("RightHand"));
  EXPECT_EQ(rig.skeleton[found.bones.at("Spine")].name, "Spine3");
  EXPECT_FALSE(found.bones.contains("Spine1"));
  EXPECT_FALSE(found.bones.contains("RightToeBase"));
  EXPECT_EQ(found.metres_per_unit, 2);
}

TEST(Humanoid, TurnsRoundForAHintedFacingOrSide) {
  const Character rig = test::without_names(make_rig(conventions()[9]));
  HumanoidHints facing;
  facing.forward = -Vec3::UnitZ();
  HumanoidHints side;
  side.bones["LeftHand"] = rig.skeleton[rig.bones.at("RightHand")].name;
  for (const HumanoidHints& hints : {facing, side}) {
    const Humanoid found = find_in(rig, hints);
    EXPECT_EQ(found.bones.at("LeftFoot"), rig.bones.at("RightFoot"));
    EXPECT_TRUE((found.world_from_file * Vec3::UnitZ()).isApprox(-Vec3::UnitZ()));
  }
}

TEST(Humanoid, SaysWhereAHintNamesNoJoint) {
  HumanoidHints hints;
  hints.bones["Head"] = "skull";
  hints.places["Head"] = "bones.toml: line 7";
  EXPECT_THAT([&] { find_in(make_rig(conventions()[0]), hints); },
              ThrowsMessage<std::invalid_argument>(
                  HasSubstr("line 7: the rig has no one joint named \"skull\"")));
}

TEST(Humanoid, RefusesAnimalsAndThingsWithTheReason) {
  const auto refused = [](const Skeleton& skeleton, const char* reason) {
    EXPECT_THAT([&] { find_humanoid(skeleton, {}); },
                ThrowsMessage<std::invalid_argument>(HasSubstr(reason)));
  };
  // A human's names on a body whose spine is level and whose arms reach the floor.
  Character dog = make_rig(conventions()[9]);
  for (JointIndex j = dog.bones.at("Spine"); j < dog.skeleton.size(); ++j) {
    if (!dog.skeleton.is_below(j, dog.bones.at("Spine"))) continue;
    Vec3& offset = dog.skeleton.joints[j].offset;
    const bool in_arm = dog.skeleton.is_below(dog.skeleton[j].parent, dog.bones.at("LeftArm")) ||
                        dog.skeleton.is_below(dog.skeleton[j].parent, dog.bones.at("RightArm"));
    offset = in_arm ? Vec3(0, -1.3 * std::abs(offset.x()), offset.z())
                    : about(Vec3::UnitX(), kPi / 2) * offset;
  }
  refused(dog.skeleton, "as on four legs");

  Skeleton snake;
  for (JointIndex j = 0; j < 30; ++j) snake.joints.push_back({"link", j - 1, {0, 0, 0.1}});
  refused(snake, "two arms and two legs");
  Skeleton point = dog.skeleton;
  for (Joint& joint : point.joints) joint.offset.setZero();
  refused(point, "two arms and two legs");
  refused({}, "no joints");
  point.joints.resize(10'001, point.joints.back());
  refused(point, "the most is 10000");
}

TEST(Humanoid, RefusesAHandAndRandomTrees) {
  Skeleton hand;
  hand.joints.push_back({"palm"});
  for (int finger = -2; finger <= 2; ++finger) {
    for (int i = 0; i < 4; ++i) {
      hand.joints.push_back(
          {"bone", i == 0 ? 0 : hand.size() - 1,
           i == 0 ? Vec3(0.09, 0, 0.02 * finger) : Vec3(0.03, 0, 0.002 * finger)});
    }
  }
  EXPECT_THROW(find_humanoid(hand, {}), std::invalid_argument);
  Random random(1);
  for (int trial = 0; trial < 40; ++trial) {
    Skeleton tree;
    tree.joints.push_back({"root"});
    for (JointIndex j = 1; j < 60; ++j) {
      tree.joints.push_back(
          {"bone", random.below(4) == 0 ? random.below(j) : j - 1, random.normal3(0.15)});
    }
    EXPECT_THROW(find_humanoid(tree, {}), std::invalid_argument) << trial;
  }
}

TEST(Humanoid, FindsTheLimbsAmongHundredsOfStrandsOfHair) {
  Character rig = make_rig(conventions()[4], {.fingers = false});
  for (int strand = 0; strand < 300; ++strand) {
    const Vec3 out = about(Vec3::UnitY(), strand * kPi / 150) * Vec3::UnitX();
    for (int i = 0; i < 7; ++i) {
      rig.skeleton.joints.push_back(
          {"", i == 0 ? rig.bones.at("Head") : rig.skeleton.size() - 1,
           i == 0 ? Vec3(0.1 * out + Vec3(0, 0.12, 0)) : Vec3(0.01 * out - Vec3(0, 0.14, 0))});
    }
  }
  EXPECT_EQ(missed_bones(rig, find_humanoid(test::without_names(rig).skeleton, {}).bones), "");
}

TEST(Humanoid, KnowsWhichWayIsUpForAPerformerWhoLiesThroughout) {
  const Character rig = make_rig(conventions()[1]);
  Motion motion{rig.skeleton, 30, {{}}};
  Pose& pose = motion.frames[0].pose = rest_pose(rig.skeleton);
  pose.rotations[0] = about(Vec3::UnitX(), kPi / 2);
  pose.root_position = {0, 0.1, -1};
  EXPECT_TRUE(find_humanoid(motion).world_from_file.isApprox(Quat::Identity()));
}

TEST(Humanoid, FindsEveryRealMotionWithOrWithoutItsNamesAndAxes) {
  SKIP_WITHOUT_DATA();
  unsigned number = 0;
  for (const auto& entry : std::filesystem::directory_iterator(test::data_file("bvh"))) {
    SCOPED_TRACE(entry.path());
    Motion motion = read_bvh(entry.path());
    Character truth{.skeleton = motion.skeleton};
    for (const HumanoidBone& bone : humanoid_bones()) {
      const auto joint = motion.skeleton.find(bone.name);
      if (joint && bone.name != "Spine1" && bone.name != "Spine2") truth.bones[bone.name] = *joint;
    }
    const Humanoid named = find_humanoid(motion);
    EXPECT_EQ(missed_bones(truth, named.bones), "");
    // Where the names are not HumanIK's, the shape alone must give the bones that they give.
    if (!truth.bones.contains("LeftLeg")) truth.bones = named.bones;
    const bool z_up = entry.path().stem().string().ends_with("z-up");
    EXPECT_TRUE((named.world_from_file * Vec3::Unit(z_up ? 2 : 1)).isApprox(Vec3::UnitY()));
    const double thigh = motion.skeleton[truth.bones.at("LeftLeg")].offset.norm();
    // The dancers were published on a skeleton that is smaller than life.
    const bool is_small = entry.path().stem().string().starts_with("salsa");
    EXPECT_NEAR(thigh * named.metres_per_unit, is_small ? 0.29 : 0.42, 0.05);

    const Quat rotation = rotation_of_axes(number += 7);
    motion.skeleton = test::without_names(truth).skeleton;
    for (PoseFrame& frame : motion.frames) {
      frame.pose.root_position = rotation * frame.pose.root_position;
      frame.pose.rotations[0] = rotation * frame.pose.rotations[0];
    }
    const Humanoid unnamed = find_humanoid(motion);
    EXPECT_EQ(missed_bones(only_main_bones(truth), unnamed.bones), "");
    EXPECT_TRUE(
        (unnamed.world_from_file * rotation * Vec3::Unit(z_up ? 2 : 1)).isApprox(Vec3::UnitY()));
  }
}

TEST(Humanoid, FindsEveryRealCharacterAgainWithoutItsNamesAndAxes) {
  SKIP_WITHOUT_DATA();
  unsigned number = 0;
  for (const auto& entry : std::filesystem::directory_iterator(test::data_file("characters"))) {
    SCOPED_TRACE(entry.path());
    if (entry.path().stem().string().starts_with("fox")) {
      EXPECT_THAT([&] { read_character(entry.path()); },
                  ThrowsMessage<std::runtime_error>(HasSubstr("as on four legs")));
      continue;
    }
    Character truth = read_character(entry.path()).character;
    const Quat rotation = rotation_of_axes(number += 7);
    const Humanoid found =
        find_in(test::transformed(test::without_names(truth), 100 * rotation.toRotationMatrix()));
    // Shape cannot tell eyes, which finger a hand of four lacks, or skinless toes from end joints.
    std::erase_if(truth.bones, [&](const auto& bone) {
      const std::string& name = bone.first;
      return name.ends_with("Eye") ||
             (name.find("Pinky") != std::string::npos && !found.bones.contains("LeftHandPinky1")) ||
             (name.ends_with("ToeBase") && truth.name.starts_with("robot"));
    });
    EXPECT_EQ(missed_bones(truth, found.bones), "");
    EXPECT_LT(found.world_from_file.angularDistance(rotation.conjugate()), 1e-6);
    EXPECT_EQ(found.metres_per_unit, 0.01);
  }
}

}  // namespace
}  // namespace sinew
