#include "formats/character/bones/bone_file.hpp"

#include <gmock/gmock.h>

#include "formats/file.hpp"
#include "tests/support/files.hpp"

namespace sinew {
namespace {

TEST(BoneFile, GivesEachKindOfHintAsAWindowsEditorSavesIt) {
  const test::Scratch scratch;
  const HumanoidHints hints = read_bone_file(scratch.write(
      "bones.toml",
      "\xEF\xBB\xBFversion = 1\r\nup = \"z\"\r\nforward = \"-Y\"\r\nmetres_per_unit = 1\r\n\r\n"
      "[bones]\r\nlefthand = \"wrist.l\"\r\nrightLowerArm = \"Bip01 R Forearm\"\r\nNeck = \"\""));
  EXPECT_EQ(hints.up, Vec3::UnitZ());
  EXPECT_EQ(hints.forward, Vec3(0, -1, 0));
  EXPECT_EQ(hints.metres_per_unit, 1);
  const std::map<std::string, std::string> bones{
      {"LeftHand", "wrist.l"}, {"RightForeArm", "Bip01 R Forearm"}, {"Neck", ""}};
  EXPECT_EQ(hints.bones, bones);
  EXPECT_THAT(hints.places.at("RightForeArm"), testing::EndsWith("bones.toml: line 8"));
}

TEST(BoneFile, NamesTheLineOfEachMistake) {
  const test::Scratch scratch;
  const std::vector<std::pair<std::string, std::string>> cases{
      {"[bones]\nHips = \"a\"", "line 1: a bone file starts with"},
      {"\nversion = 2", "line 2: this is a bone file of version 2"},
      {"version = 1\nup = \"north\"", "line 2: up must be an axis"},
      {"version = 1\nforward = \"-Z\"\nup = \"Z\"", "line 3: up and forward must be different"},
      {"version = 1\nmetres_per_unit = -1", "line 2: metres_per_unit must be a positive"},
      {"version = 1\nHips = \"a\"", "line 2: \"hips\" is none of"},
      {"version = 1\n[bones]\nLeftWing = \"a\"", "line 3: \"LeftWing\" is no humanoid bone"},
      {"version = 1\n[bones]\nHips = 3", "line 3: Hips must be a joint's name"},
      {"version = 1\n[bones]\nHips = \"a\"\nhips = \"b\"", "line 4: Hips is given twice"},
      {"version = 1\n[bones]\nHips = pelvis", "line 3: "}};
  for (const auto& each : cases) {
    EXPECT_THAT(
        [&] { read_bone_file(scratch.write("bones.toml", each.first)); },
        testing::ThrowsMessage<FileError>(testing::HasSubstr("bones.toml: " + each.second)));
  }
}

}  // namespace
}  // namespace sinew
