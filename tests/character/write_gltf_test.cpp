#include "core/humanoid/bone_names.hpp"
#include "core/math/rotation.hpp"
#include "sim/characters.hpp"
#include "tests/character/checks.hpp"

namespace sinew::test {
namespace {

// The furthest that a bone of the file's clip is from where `clip` has it.
double worst_residual(const std::filesystem::path& path, const Character& character,
                      const Clip& clip) {
  const auto& [file, name, motion] = read_animated_character(path);
  EXPECT_EQ(motion.rate, clip.rate);
  EXPECT_EQ(motion.frames.size(), clip.frame_count);
  const Motion truth = played(clip, character.skeleton);
  double worst = 0;
  for (std::size_t f = 0; f < clip.frame_count; ++f) {
    const auto ours = forward_kinematics(character.skeleton, truth.frames[f].pose);
    const auto read = forward_kinematics(motion.skeleton, motion.frames.at(f).pose);
    for (const auto& [bone, joint] : character.bones) {
      const Vec3& place = read[file.character.bones.at(bone)].position;
      worst = std::max(worst, (place - ours[joint].position).norm());
    }
  }
  return worst;
}

TEST(WriteGlb, PlaysTheClipHoweverTheRigIsStored) {
  const Scratch scratch;
  for (const RigStyle& style : rig_styles()) {
    const CharacterFile file = read_character(make_rig(style).write(scratch, style.name));
    for (const Clip& clip : {exercise(file.character), with_cubic_keys(exercise(file.character))}) {
      write_clip(scratch / "out.glb", file, clip);
      EXPECT_LT(worst_residual(scratch / "out.glb", file.character, clip), 2e-5) << style.name;
    }
  }
}

TEST(WriteGlb, KeepsCubicKeysAsTheyAre) {
  const Scratch scratch;
  const CharacterFile file = read_character(make_rig(rig_styles()[1]).write(scratch, "rig"));
  Clip clip = with_cubic_keys(exercise(file.character));
  clip.props.clear();
  write_clip(scratch / "out.glb", file, clip);
  const nlohmann::json json = split_glb_file(scratch / "out.glb").json;
  EXPECT_EQ(json["animations"][0]["samplers"].size(), file.character.bones.size() + 1);
  for (const nlohmann::json& sampler : json["animations"][0]["samplers"]) {
    EXPECT_EQ(sampler["interpolation"], "CUBICSPLINE");
    EXPECT_EQ(json["accessors"][sampler["input"].get<int>()]["count"], 4);
  }
}

TEST(WriteGlb, KeepsAllThatTheCharacterHadAndEmbedsItsFiles) {
  const Scratch scratch;
  TestGltf rig = make_rig({});
  add_test_clip(rig, "Exercise", rig.node("Head"), "scale", {0, 1}, {1, 1, 1, 2, 2, 2});
  const std::string image = "\x89PNG, or so it says";
  std::filesystem::create_directory(scratch / "Maps");
  scratch.write("Maps/Skin.png", image);
  rig.json["images"][0]["uri"] = "maps\\skin.png";
  rig.json["images"][1]["uri"] = "data:image/jpeg;base64,/9j/QQ==";
  rig.json["materials"][0]["extensions"]["ACME_gloss"]["amount"] = 0.1;
  rig.json["extensions"]["ACME_hair"]["roots"] = {1, 2};
  const CharacterFile file = read_character(rig.write(scratch, "rig"));
  write_clip(scratch / "out.glb", file, exercise(file.character));

  const TestGltf out = split_glb_file(scratch / "out.glb");
  for (const char* key : {"materials", "extensions", "meshes", "skins", "asset"}) {
    EXPECT_EQ(out.json[key], rig.json[key]);
  }
  for (std::size_t v = 0; v < rig.json["bufferViews"].size(); ++v) {
    EXPECT_EQ(bytes_in_view(out, v), bytes_in_view(rig, v));
  }
  EXPECT_EQ(bytes_in_view(out, out.json["images"][0]["bufferView"]), image);
  EXPECT_EQ(bytes_in_view(out, out.json["images"][1]["bufferView"]),
            "\xFF\xD8\xFF"
            "A");
  EXPECT_THAT(out.json.dump(), testing::Not(testing::HasSubstr("uri")));
  EXPECT_EQ(out.json["animations"][0], rig.json["animations"][0]);
  EXPECT_EQ(out.json["animations"][1]["name"], "Exercise_2");
  EXPECT_EQ(out.json["animations"][1]["channels"].back()["target"],
            rig.json["animations"][0]["channels"][0]["target"]);
  EXPECT_EQ(out.json["scenes"][0]["nodes"].back(), out.node("Ball"));
  for (const nlohmann::json& node : out.json["nodes"]) EXPECT_NE(node.value("name", ""), "");
}

TEST(WriteGlb, GivesABuiltInCharacterItsSkinAndColours) {
  const Scratch scratch;
  const Character character = built_in_character();
  write_clip(scratch / "out.glb", character_file_of(character), exercise(character));
  EXPECT_LT(worst_residual(scratch / "out.glb", character, exercise(character)), 2e-5);
  const Skin skin = read_character(scratch / "out.glb").character.skin;
  ASSERT_EQ(skin.triangles.size(), character.skin.triangles.size());
  for (std::size_t t = 0; t < skin.triangles.size(); t += 50) {
    const Skin::Vertex& ours = character.skin.vertices[character.skin.triangles[t][0]];
    EXPECT_LT((skin.vertices[skin.triangles[t][0]].colour - ours.colour).norm(), 1e-4);
  }
}

TEST(WriteGlb, WritesNothingForAWrongNameOrABrokenClip) {
  const Scratch scratch;
  const CharacterFile file = character_file_of(built_in_character());
  Clip clip = exercise(file.character);
  const auto write = [&](const auto& path) { write_clip(path, file, clip); };
  EXPECT_THAT(refusal(write, scratch / "out.vrm"), testing::HasSubstr("only a VRM character"));
  clip.tracks[0].position.values[3].x() = std::nan("");
  EXPECT_THAT(refusal(write, scratch / "out.glb"), testing::HasSubstr("not a number"));
  EXPECT_TRUE(std::filesystem::is_empty(scratch.path()));
}

TEST(WriteVrma, RestsInATPoseAndPlaysTheClipOfAnAPosedRig) {
  const Scratch scratch;
  TestGltf rig = make_rig({});
  for (const std::size_t side : {0, 1}) {
    const Quat droop = about(Vec3::UnitZ(), side == 0 ? -0.8 : 0.8);
    rig.json["nodes"][rig.node(sided(side, "Arm"))]["rotation"] = {0, 0, droop.z(), droop.w()};
  }
  const CharacterFile file = read_character(rig.write(scratch, "a-pose"));
  for (const bool root_moves : {false, true}) {
    Clip clip = with_cubic_keys(exercise(file.character));
    if (root_moves) clip.tracks[0] = clip.props[0].track;
    write_clip(scratch / "out.vrma", file, clip);
    EXPECT_LT(worst_residual(scratch / "out.vrma", file.character, clip), 2e-5);
  }

  const Character rest = read_character(scratch / "out.vrma").character;
  EXPECT_GT(rest.skeleton[rest.bones.at("LeftHand")].offset.normalized().x(), 0.999);
  EXPECT_LT(rest.skeleton[rest.bones.at("RightForeArm")].offset.normalized().x(), -0.999);
  const nlohmann::json json = split_glb_file(scratch / "out.vrma").json;
  const nlohmann::json& extension = json["extensions"]["VRMC_vrm_animation"];
  EXPECT_EQ(extension["specVersion"], "1.0");
  for (const nlohmann::json& channel : json["animations"][0]["channels"]) {
    if (channel["target"]["path"] == "rotation") continue;
    EXPECT_EQ(channel["target"]["path"], "translation");
    EXPECT_EQ(channel["target"]["node"], extension["humanoid"]["humanBones"]["hips"]["node"]);
  }
}

}  // namespace
}  // namespace sinew::test
