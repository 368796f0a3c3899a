#include "core/humanoid/bone_names.hpp"
#include "core/math/rotation.hpp"
#include "formats/template_file.hpp"
#include "tests/character/checks.hpp"
#include "tests/support/process.hpp"

namespace sinew::test {
namespace {

using testing::Contains;
using testing::HasSubstr;

TEST(ReadGltf, FindsTheSameFigureHoweverItIsStored) {
  const Scratch scratch;
  const Skin plain = read_character(make_rig({}).write(scratch, "first")).character.skin;
  for (const RigStyle& style : rig_styles()) {
    SCOPED_TRACE(style.name);
    const Character character =
        read_character(make_rig(style).write(scratch, style.name)).character;
    EXPECT_LT(distance_from_figure(character.skeleton), 1e-5);
    EXPECT_EQ(character.skeleton[character.bones.at("LeftForeArm")].name, "LeftForeArm");
    ASSERT_EQ(character.skin.vertices.size(), plain.vertices.size());
    for (std::size_t v = 0; v < plain.vertices.size(); ++v) {
      const Skin::Vertex& vertex = character.skin.vertices[v];
      EXPECT_LT((vertex.position - plain.vertices[v].position).norm(), 1e-5);
      EXPECT_EQ(character.skeleton[vertex.joints[0]].name, human_skeleton()[v / 3].name);
    }
  }
}

TEST(ReadGltf, TakesTheBindPoseOfARigSavedInMidStride) {
  const Scratch scratch;
  TestGltf rig = make_rig({});
  for (const char* bone : {"Hips", "LeftUpLeg", "LeftLeg", "RightArm"}) {
    const Quat rotation = exp_rotation(Vec3(0.3, 0.2, 0.3));
    rig.json["nodes"][rig.node(bone)]["rotation"] = {rotation.x(), rotation.y(), rotation.z(),
                                                     rotation.w()};
  }
  const CharacterFile file = read_character(rig.write(scratch, "posed"));
  EXPECT_LT(distance_from_figure(file.character.skeleton), 1e-5);
  EXPECT_THAT(file.guesses, Contains(HasSubstr("bind pose")));

  write_clip(
      scratch / "still.glb", file,
      to_clip({file.character.skeleton, 30, {{.pose = rest_pose(file.character.skeleton)}}}));
  const Motion still = read_animated_character(scratch / "still.glb").motion;
  for (const Quat& rotation : still.frames.at(0).pose.rotations)
    EXPECT_LT(rotation.vec().norm(), 1e-5);
}

TEST(ReadGltf, ReadsSparseAccessors) {
  const Scratch scratch;
  TestGltf rig = make_rig({});
  const char sole = static_cast<char>(3 * human_skeleton().index_of("LeftFoot"));
  const std::size_t indices = rig.add_bytes({&sole, 1}, 5121, "SCALAR", 1);
  const std::size_t values = rig.add_floats({0.1F, -0.05F, 0}, "VEC3", 3);
  nlohmann::json& sparse = rig.json["accessors"][0]["sparse"];
  sparse["count"] = 1;
  sparse["indices"] = {{"bufferView", indices}, {"componentType", 5121}};
  sparse["values"]["bufferView"] = values;
  const CharacterFile file = read_character(rig.write(scratch, "sparse"));
  EXPECT_NEAR(file.rest_from_file.translation.y(), 0.05, 1e-6);
  EXPECT_NEAR(lowest_vertex(file.character.skin), 0, 1e-6);
}

TEST(ReadGltf, JoinsSeveralSkinsAndLeavesSceneryOut) {
  const Scratch scratch;
  TestGltf rig = make_rig({});
  rig.json["skins"][1] = rig.json["skins"][0];
  rig.json["nodes"].push_back({{"mesh", 0}, {"skin", 1}});
  rig.json["nodes"][0]["children"].push_back(rig.json["nodes"].size());
  rig.json["nodes"].push_back({{"mesh", 0}, {"translation", {0, -3, 0}}});
  const Character character = read_character(rig.write(scratch, "two")).character;
  EXPECT_EQ(character.skin.triangles.size(), 2 * human_skeleton().size());
  EXPECT_LT(distance_from_figure(character.skeleton), 1e-5);
}

TEST(ReadGltf, NamesNodesSoThatEachBoneHasItsOwn) {
  const Scratch scratch;
  TestGltf rig = make_rig({});
  rig.json["nodes"][0]["name"] = "Head";
  const std::size_t toes = rig.node("LeftToeBase");
  rig.json["nodes"][toes].erase("name");
  const CharacterFile file = read_character(rig.write(scratch, "names"));
  EXPECT_EQ(file.model.nodes[0].name, "Head_2");
  EXPECT_EQ(file.model.nodes[toes].name, "node_" + std::to_string(toes));
  EXPECT_EQ(file.joint_nodes[file.character.bones.at("Head")],
            human_skeleton().index_of("Head") + 1);
}

TEST(ReadGltf, BelievesAVrmMapAndTheUserOverIt) {
  const Scratch scratch;
  for (const bool old : {true, false}) {
    TestGltf rig = make_rig({});
    nlohmann::json& map =
        rig.json["extensions"][old ? "VRM" : "VRMC_vrm"]["humanoid"]["humanBones"];
    for (const HumanoidBone& bone : humanoid_bones()) {
      if (!bone.required && bone.name != "Neck") continue;
      const std::size_t node = rig.node(bone.name == "Spine" ? "Spine1" : bone.name);
      if (old) map.push_back({{"bone", bone.vrm0}, {"node", node}});
      if (!old) map[bone.vrm1]["node"] = node;
    }
    const auto path = rig.write(scratch, "vrm");
    const auto spine = [](const Character& c) { return c.skeleton[c.bones.at("Spine")].name; };
    EXPECT_EQ(read_character(path).format, old ? "vrm0" : "vrm1");
    EXPECT_EQ(spine(read_character(path).character), "Spine1");
    EXPECT_EQ(spine(read_character(path, {.bones = {{"Spine", "Spine"}}}).character), "Spine");
  }
}

TEST(ReadGltf, PlaysTheChosenClipAtTheRateOfItsKeys) {
  const Scratch scratch;
  TestGltf rig = make_rig({});
  add_test_clip(rig, "Hop", 0, "translation", {0, 0.04F, 0.08F}, {0, 0, 0, 1, 0, 0, 2, 0, 0},
                "STEP");
  add_test_clip(rig, "Glide", 0, "translation", {0, 2},
                {0, 0, 0, 0, 0, 0, 3, 0, 0, 0, 0, 0, 4, 0, 0, 0, 0, 0}, "CUBICSPLINE");
  const auto path = rig.write(scratch, "clips");
  const Motion hop = read_animated_character(path, "hop").motion;
  EXPECT_EQ(hop.rate, 25);
  ASSERT_EQ(hop.frames.size(), 3U);
  for (int f = 0; f < 3; ++f) EXPECT_NEAR(hop.frames[f].pose.root_position.x(), f, 1e-9);

  const AnimatedCharacter glide = read_animated_character(path);
  EXPECT_THAT(glide.file.guesses, Contains(HasSubstr("Glide")));
  ASSERT_EQ(glide.motion.frames.size(), 61U);
  EXPECT_NEAR(glide.motion.frames[30].pose.root_position.x(), 2.75, 1e-6);
  EXPECT_THAT(refusal([](const auto& file) { read_animated_character(file, "Run"); }, path),
              HasSubstr("none of its 2 clips is named"));
}

TEST(ReadGltf, StandsUpAClipThatHasZUp) {
  const Scratch scratch;
  TestGltf rig = make_rig(rig_styles()[2]);
  add_test_clip(rig, "Slide", 0, "translation", {0, 1}, {0, 0.01F, 0, 0, -99.99F, 0});
  const Motion motion = read_animated_character(rig.write(scratch, "z")).motion;
  const JointIndex head = motion.skeleton.index_of("Head");
  const Vec3 end = forward_kinematics(motion.skeleton, motion.frames.back().pose)[head].position;
  EXPECT_LT((end - motion.skeleton.rest_position(head) - Vec3::UnitZ()).norm(), 1e-5);
}

TEST(ReadGltf, StandsTheSamplesOnTheFloorFacingForward) {
  SKIP_WITHOUT_DATA();
  for (const auto& entry : std::filesystem::directory_iterator(data_file("characters"))) {
    SCOPED_TRACE(entry.path());
    if (entry.path().stem() == "fox-quadruped") {
      EXPECT_THAT(character_refusal(entry.path()), HasSubstr("humanoid"));
      continue;
    }
    const Character character = read_character(entry.path()).character;
    const auto at = [&](const char* bone) {
      return character.skeleton.rest_position(character.bones.at(bone));
    };
    EXPECT_NEAR(lowest_vertex(character.skin), 0, 0.005);
    EXPECT_GT(at("LeftHand").x(), at("RightHand").x() + 0.5);
    EXPECT_THAT(at("Hips").y(), testing::AllOf(testing::Gt(0.3), testing::Lt(1.3)));
  }
}

TEST(CharacterInfo, ListsBonesClipsAndGuesses) {
  const Scratch scratch;
  TestGltf rig = make_rig({});
  add_test_clip(rig, "Glide", 0, "translation", {0, 2}, {0, 0, 0, 1, 0, 0});
  rig.json["nodes"][0]["name"] = "Head";
  const auto path = rig.write(scratch, "rig");
  const Outcome text = run_sinew({"info", path});
  EXPECT_EQ(text.status, 0) << text.err;
  EXPECT_THAT(text.out, testing::AllOf(HasSubstr("Glide (2.00 s)"), HasSubstr("name of a bone")));
  const auto facts = nlohmann::json::parse(run_sinew({"info", path, "--json"}).out);
  EXPECT_EQ(facts["format"], "gltf");
  EXPECT_EQ(facts["frames"], 61);
  EXPECT_EQ(facts["bones"]["LeftHand"], "LeftHand");

  const auto bones = scratch.write("bones.toml", "version = 1\n[bones]\nHead = \"Nose\"\n");
  const auto refused =
      nlohmann::json::parse(run_sinew({"info", path, "--json", "--bones", bones}).out);
  EXPECT_EQ(refused["humanoid"], false);
  EXPECT_THAT(refused["problem"].get<std::string>(), HasSubstr("Nose"));
  EXPECT_THAT(refused["joints"], Contains("LeftHand"));

  const Outcome bad = run_sinew({"info", scratch.write("bad.glb", "glTF\x02")});
  EXPECT_EQ(bad.status, 1);
  EXPECT_THAT(bad.err, HasSubstr("bad.glb: the file is cut short"));
}

}  // namespace
}  // namespace sinew::test
