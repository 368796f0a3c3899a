#include "formats/character/bones/profile.hpp"

#include <gmock/gmock.h>

#include "tests/formats/file_checks.hpp"
#include "tests/retarget/posing.hpp"

namespace sinew::test {
namespace {

class Profile : public testing::Test {
 protected:
  Profile() { stretch(rig, {"ForeArm", "Hand"}, 1.2); }

  std::filesystem::path file(const std::string& keys) const {
    return scratch.write("bones.toml", "version = 1\n[profile]\n" + keys);
  }

  Motion shown(const std::string& keys, const Motion& motion) {
    rig.profile = read_profile(TomlFile(file(keys)));
    return retarget_offline(motion, rig);
  }

  // How far these keys move a bone of one who stands with the arms down.
  Vec3 shift(const std::string& keys, const std::string& bone) {
    const Vec3 plain = bone_at(shown("", still), rig, bone);
    return bone_at(shown(keys, still), rig, bone) - plain;
  }

  Scratch scratch;
  Character rig = game_rig();
  Motion still =
      holding_pose([](Pose& pose) { reach_both(pose, "Arm", {0.32, 0.95, 0.05}, -Vec3::UnitZ()); });
};

TEST_F(Profile, EachKeyMovesWhatItNames) {
  EXPECT_LT((shift("stance_width = 0.2", "LeftFoot") - Vec3(0.1, 0, 0)).norm(), 0.002);
  EXPECT_LT((shift("sole_height = 0.05", "RightFoot") - Vec3(0, 0.05, 0)).norm(), 0.002);
  EXPECT_NEAR(shift("arm_spacing = 10", "RightForeArm").norm(), 0.29 * 1.2 * radians(10), 0.005);
  EXPECT_LT(shift("arm_spacing = 10", "RightForeArm").x(), -0.04);
  EXPECT_LT((bone_at(shown("reach = 1", still), rig, "LeftHand") - Vec3(0.32, 0.95, 0.05)).norm(),
            0.02);
  EXPECT_GT((bone_at(shown("reach = 0", still), rig, "LeftHand") - Vec3(0.32, 0.95, 0.05)).norm(),
            0.08);
  const Quat head =
      placed(shown("offsets = { head = [0, 30, 0] }", still), 9, rig.bones.at("Head")).rotation;
  EXPECT_LT(head.angularDistance(about(Vec3::UnitY(), radians(30))), radians(0.5));
  const auto bend = [&](const char* keys, const char* bone) {
    return degrees(
        log_rotation(shown(keys, still).frames[9].pose.rotations[rig.bones.at(bone)]).norm());
  };
  EXPECT_LT(bend("hand = 'Point'", "LeftHandIndex2"), 3);
  EXPECT_GT(bend("hand = 'Point'", "LeftHandMiddle2"), 80);
  EXPECT_GT(bend("hand = [0, 1, 0, 0, 0]", "RightHandIndex2"), 80);
}

TEST_F(Profile, PlantedFeetStayPlantedUnderAllOfIt) {
  const Motion motion = shown(R"(stance_width = 0.15
arm_spacing = 15
reach = 1
sole_height = 0.04
contacts = { ground = 0, self = 0 }
offsets = { Hips = [10, 0, 0], LeftUpLeg = [0, 15, 0], RightFoot = [0, -10, 0] })",
                              routine());
  EXPECT_LT(slide_m_s(motion, rig), 0.001);
}

TEST_F(Profile, NamesTheLineOfEachMistake) {
  for (const auto& [keys, message] : {std::pair{"reach = 2", "`reach` is from 0 to 1"},
                                      {"stance = 1", "stance"},
                                      {"hand = 'claw'", "`hand` is relaxed"},
                                      {"hand = [0, 0, 0, 0, 2]", "from 0 to 1"},
                                      {"contacts = { floor = 1 }", "floor"},
                                      {"offsets = { Tail = [0, 0, 0] }", "Tail"},
                                      {"offsets = { Head = [0, 0, 200] }", "within 180 degrees"},
                                      {"sole_height = nan", "number"}}) {
    EXPECT_THAT(
        refusal([](const std::filesystem::path& path) { return read_profile(TomlFile(path)); },
                file(keys)),
        testing::AllOf(testing::HasSubstr("line 3"), testing::HasSubstr(message)));
  }
}

}  // namespace
}  // namespace sinew::test
