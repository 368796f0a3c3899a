#include <gmock/gmock.h>

#include "core/math/rotation.hpp"
#include "core/physics/secondary_motion.hpp"
#include "core/physics/spring_bones.hpp"
#include "formats/character/character_file.hpp"
#include "pipeline/live/live_pipeline.hpp"
#include "tests/support/rigs.hpp"

namespace sinew::test {
namespace {

// A root, and one bone that sticks out of it along +X.
Character aerial(const SpringRig::Bone& bone, std::vector<SegmentCapsule> colliders = {}) {
  Character character;
  character.skeleton.joints = {{.name = "Root", .offset = {0, 1, 0}},
                               {.name = "Aerial", .parent = 0}};
  character.springs = std::make_shared<SpringRig>(SpringRig{{{1, bone}}, std::move(colliders)});
  return character;
}

PoseFrame shaken(const Character& character, double time_s) {
  PoseFrame frame{.pose = rest_pose(character.skeleton)};
  frame.pose.root_position.z() += 0.1 * (1 - std::cos(9 * time_s));
  return frame;
}

Vec3 aerial_tip(const Character& character, const PoseFrame& frame) {
  return world_from_joint(character.skeleton, frame.pose, 1) * character.springs->bones.at(1).tail;
}

const SpringRig::Bone kWhip{
    .tail = {0.3, 0, 0},
    .feel = {.stiffness = 0.8, .gravity = {0, -0.2, 0}, .drag = 0.2, .radius_m = 0.02}};

TEST(SpringBones, TakeTheSpecificationsStepAt60Hz) {
  SpringRig::Bone bone = kWhip;
  bone.colliders = {0};
  const Vec3 ball(0.3, -0.03, -0.12);
  const Character character = aerial(bone, {{0, {ball, ball, 0.05}}});
  SpringBones springs(character.skeleton, *character.springs);
  springs.restart(forward_kinematics(character.skeleton, shaken(character, 0).pose));
  Vec3 tail(0.3, 1, 0);
  Vec3 before = tail;
  int hits = 0;
  for (int f = 1; f < 120; ++f) {
    PoseFrame frame = shaken(character, f / 60.0);
    const Vec3 head = frame.pose.root_position;
    Vec3 next = tail + 0.8 * (tail - before) + Vec3(0.8, -0.2, 0) / 60;
    next = head + 0.3 * (next - head).normalized();
    if (const Vec3 out = next - head - ball; out.norm() < 0.07) {
      next = head + 0.3 * (ball + 0.07 * out.normalized()).normalized();
      ++hits;
    }
    before = std::exchange(tail, next);
    auto places = forward_kinematics(character.skeleton, frame.pose);
    springs.step(1.0 / 60, Vec3::Zero(), frame.pose, places);
    ASSERT_LT((aerial_tip(character, frame) - tail).norm(), 1e-9) << f;
  }
  EXPECT_GT(hits, 0);
}

std::vector<Vec3> tips_each_tenth(const Character& character, int rate) {
  SecondaryMotion physics(character, {});
  std::vector<Vec3> tips;
  for (int f = 0; f <= 2 * rate; ++f) {
    PoseFrame frame = shaken(character, 1.0 * f / rate);
    physics.step(1.0 / rate, frame);
    if (f % (rate / 10) == 0)
      tips.emplace_back(aerial_tip(character, frame) - frame.pose.root_position);
  }
  return tips;
}

TEST(SpringBones, SwingAlikeAtAnyRateAndStartWhereGravityAndStiffnessBalance) {
  const Character character = aerial(kWhip);
  const std::vector<Vec3> reference = tips_each_tenth(character, 60);
  EXPECT_LT((reference[0] - 0.3 * Vec3(0.8, -0.2, 0).normalized()).norm(), 1e-4);
  EXPECT_GT((reference[2] - reference[0]).norm(), 0.05);
  for (const int rate : {30, 120, 6000}) {
    const std::vector<Vec3> tips = tips_each_tenth(character, rate);
    for (std::size_t i = 0; i < tips.size(); ++i)
      EXPECT_LT((tips[i] - reference[i]).norm(), 0.02) << rate;
  }
}

TEST(SpringBones, IgnoreTheMovementOfTheirCentre) {
  SpringRig::Bone bone = kWhip;
  bone.centre = 0;
  const std::vector<Vec3> tips = tips_each_tenth(aerial(bone), 60);
  for (const Vec3& tip : tips) EXPECT_LT((tip - tips[0]).norm(), 1e-4);
}

TEST(SpringBones, SwingLiveUnlessTurnedOff) {
  const auto character = std::make_shared<Character>(aerial(kWhip));
  for (const bool on : {true, false}) {
    LiveSetup setup{.rate = 60, .actors = {{}}, .casting = {character}};
    if (!on) setup.effects.reset();
    LivePipeline pipeline(setup);
    Vec3 tip = Vec3::Zero();
    for (int f = 0; f <= 12; ++f) {
      PoseFrame frame = shaken(*character, f / 60.0);
      frame.stamp.index = f;
      tip = aerial_tip(*character, *pipeline.process(frame).performers[0].character) -
            frame.pose.root_position;
    }
    EXPECT_LT((tip - (on ? tips_each_tenth(*character, 60)[2] : kWhip.tail)).norm(), 1e-9);
  }
}

// The figure faces -Z in the file, as in VRM 0.x, and has a plait of two bones behind its head.
class VrmSprings : public testing::Test {
 protected:
  VrmSprings() {
    nlohmann::json& nodes = rig.json["nodes"];
    plait = nodes.size();
    nodes[head]["children"].push_back(plait);
    nodes.push_back({{"name", "Plait"}, {"translation", {0, 0, -0.1}}, {"children", {plait + 1}}});
    nodes.push_back({{"name", "PlaitEnd"}, {"translation", {0, -0.2, 0}}});
    const Quat rotation = about(Vec3::UnitY(), kPi);
    nodes[0]["rotation"] = {rotation.x(), rotation.y(), rotation.z(), rotation.w()};
  }
  CharacterFile read() const { return read_character(rig.write(scratch, "figure")); }

  Scratch scratch;
  TestGltf rig = make_rig({});
  std::size_t head = rig.node("Head");
  std::size_t plait = 0;
};

TEST_F(VrmSprings, AreReadFromVersion0) {
  rig.json["extensions"]["VRM"]["secondaryAnimation"] = {
      {"colliderGroups",
       {{{"node", head},
         {"colliders", {{{"radius", 0.1}, {"offset", {{"x", 0}, {"y", 0.05}, {"z", 0.02}}}}}}}}},
      {"boneGroups",
       {{{"bones", {plait}},
         {"stiffiness", 2},
         {"gravityPower", 3},
         {"gravityDir", {{"x", 0}, {"y", 0}, {"z", 1}}},
         {"center", -1},
         {"colliderGroups", {0}}}}}};
  const Character character = read().character;
  ASSERT_TRUE(character.springs);
  const SpringRig& springs = *character.springs;
  ASSERT_EQ(springs.bones.size(), 2);
  const SpringRig::Bone& end = springs.bones.at(character.skeleton.index_of("PlaitEnd"));
  EXPECT_LT((end.tail - Vec3(0, -0.07, 0)).norm(), 1e-6);
  EXPECT_EQ(end.feel.stiffness, 2);
  EXPECT_LT((end.feel.gravity - Vec3(0, 0, 3)).norm(), 1e-6);
  EXPECT_EQ(end.centre, kNoJoint);
  EXPECT_LT((springs.colliders.at(end.colliders.at(0)).capsule.to - Vec3(0, 0.05, -0.02)).norm(),
            1e-6);
}

TEST_F(VrmSprings, AreReadFromVersion1OrLeftOutWithAWord) {
  nlohmann::json& extension = rig.json["extensions"]["VRMC_springBone"] = {
      {"colliders",
       {{{"node", head}, {"shape", {{"capsule", {{"radius", 0.1}, {"tail", {0, 0.1, 0.02}}}}}}}}},
      {"colliderGroups", {{{"colliders", {0}}}}},
      {"springs",
       {{{"joints", {{{"node", plait}, {"gravityPower", 1}}, {{"node", plait + 1}}}},
         {"center", head},
         {"colliderGroups", {0}}}}}};
  const Character character = read().character;
  ASSERT_TRUE(character.springs);
  ASSERT_EQ(character.springs->bones.size(), 1);
  const SpringRig::Bone& bone = character.springs->bones.at(character.skeleton.index_of("Plait"));
  EXPECT_LT((bone.tail - Vec3(0, -0.2, 0)).norm(), 1e-6);
  EXPECT_LT((bone.feel.gravity + Vec3::UnitY()).norm(), 1e-6);
  EXPECT_EQ(bone.feel.drag, 0.5);
  EXPECT_EQ(bone.centre, character.bones.at("Head"));
  EXPECT_LT((character.springs->colliders.at(0).capsule.to - Vec3(0, 0.1, 0.02)).norm(), 1e-6);

  extension["springs"][0]["joints"][1]["node"] = head;
  const CharacterFile broken = read();
  EXPECT_FALSE(broken.character.springs);
  EXPECT_THAT(broken.guesses,
              testing::Contains(testing::HasSubstr("springs[0].joints[1] is not below")));
}

}  // namespace
}  // namespace sinew::test
