#include <gmock/gmock.h>

#include "core/math/statistics.hpp"
#include "formats/character/morphs.hpp"
#include "formats/file.hpp"
#include "formats/take/take_contents.hpp"
#include "formats/take/take_file.hpp"
#include "pipeline/load_character.hpp"
#include "pipeline/morph_drivers.hpp"
#include "tests/retarget/rigs.hpp"
#include "tests/support/kept.hpp"
#include "tests/support/process.hpp"
#include "tests/support/rigs.hpp"

namespace sinew::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

auto are_weights(const std::vector<float>& weights) {
  return testing::Pointwise(testing::FloatNear(1e-4F), weights);
}

// Its mesh has the targets "smile" and "face.Blink".
TestGltf rig_with_face() {
  TestGltf rig = make_rig({});
  const nlohmann::json position = rig.json["meshes"][0]["primitives"][0]["attributes"]["POSITION"];
  for (std::size_t t = 0; t < 2; ++t)
    rig.json["meshes"][0]["primitives"][0]["targets"][t]["POSITION"] = position;
  rig.json["meshes"][0]["extras"]["targetNames"] = {"smile", "face.Blink"};
  return rig;
}

// With keys at 0 and 1 s, to be played at 4 Hz.
std::filesystem::path write_face_clip(const Scratch& scratch, const std::string& interpolation,
                                      const std::vector<float>& values) {
  TestGltf rig = rig_with_face();
  const std::size_t input = rig.add_floats({0, 1}, "SCALAR", 1);
  const std::size_t output = rig.add_floats(values, "SCALAR", 1);
  nlohmann::json& animation = rig.json["animations"][0];
  animation["samplers"][0] = {
      {"input", input}, {"output", output}, {"interpolation", interpolation}};
  animation["channels"][0]["sampler"] = 0;
  animation["channels"][0]["target"] = {{"node", rig.json["nodes"].size() - 1},
                                        {"path", "weights"}};
  animation["extras"]["sinew"]["rate"] = 4;
  return rig.write(scratch, "face");
}

Motion at_rest_with(const CharacterFile& file, const std::string& morph,
                    const std::vector<float>& weights) {
  Motion motion{.skeleton = file.character.skeleton, .rate = 30, .morphs = {morph}};
  for (const float weight : weights)
    motion.frames.push_back({.pose = rest_pose(motion.skeleton), .morphs = {weight}});
  return motion;
}

MorphCurves morphs_in(const std::filesystem::path& path) {
  return morph_curves(read_animated_character(path).motion);
}

TEST(Morphs, GltfWeightsPlayAsSpecified) {
  const Scratch scratch;
  const MorphCurves linear = morphs_in(write_face_clip(scratch, "LINEAR", {0, 1, 1, 0}));
  EXPECT_THAT(linear.at("smile"), are_weights({0, 0.25, 0.5, 0.75, 1}));
  EXPECT_THAT(linear.at("face.Blink"), are_weights({1, 0.75, 0.5, 0.25, 0}));
  EXPECT_THAT(morphs_in(write_face_clip(scratch, "STEP", {0, 1, 1, 0})).at("smile"),
              are_weights({0, 0, 0, 0, 1}));
  // The smile is t squared.
  EXPECT_THAT(
      morphs_in(write_face_clip(scratch, "CUBICSPLINE", {9, 9, 0, 9, 0, 9, 2, 9, 1, 9, 9, 9}))
          .at("smile"),
      are_weights({0, 0.0625, 0.25, 0.5625, 1}));
  EXPECT_THAT([&] { morphs_in(write_face_clip(scratch, "LINEAR", {0, 1, 1})); },
              testing::ThrowsMessage<FileError>(HasSubstr("samplers[0] does not have a weight")));
}

TEST(Morphs, ComeBackFromEveryFormatWithFewKeysToo) {
  const Scratch scratch;
  const std::vector<float> weights{0, 0, 0, 0.5, 1, 1, 1, 0.25};
  const auto expect_back = [&](const CharacterFile& file, const std::string& output,
                               const std::string& name) {
    save_motion(scratch / output, file, at_rest_with(file, "SMILE", weights),
                {.tolerance_m = 0.001});
    EXPECT_THAT(morphs_in(scratch / output).at(name), are_weights(weights)) << output;
  };
  const CharacterFile gltf = read_character(rig_with_face().write(scratch, "face"));
  expect_back(gltf, "a.glb", "smile");
  expect_back(gltf, "a.vrma", "SMILE");
  expect_back(gltf, "a.fbx", "smile");
  const CharacterFile fbx = read_character(scratch / "a.fbx");
  expect_back(fbx, "b.fbx", "smile");
  expect_back(fbx, "b.glb", "smile");
}

TEST(Morphs, AreRetargetedAtAnotherRateWithAWarningOfThoseThatAreLacking) {
  const Scratch scratch;
  const Outcome outcome =
      run_sinew({"retarget", write_face_clip(scratch, "LINEAR", {0, 1, 1, 0}), "--character",
                 rig_with_face().write(scratch, "hero"), "--fps", "8", "-o", scratch / "hero.fbx"});
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(morphs_in(scratch / "hero.fbx").at("smile"),
              are_weights({0, 0.125, 0.25, 0.375, 0.5, 0.625, 0.75, 0.875, 1}));
  EXPECT_THAT(run_sinew({"retarget", scratch / "face.gltf", "--character", "mannequin", "-o",
                         scratch / "a.glb"})
                  .err,
              HasSubstr("left out: face.Blink, smile"));
}

TEST(Morphs, ANameIsAVrmsExpressionOrATarget) {
  const Scratch scratch;
  TestGltf rig = rig_with_face();
  rig.json["extensions"]["VRM"]["blendShapeMaster"]["blendShapeGroups"] = nlohmann::json::parse(R"([
      {"name": "Glad", "presetName": "joy",
       "binds": [{"mesh": 0, "index": 0, "weight": 50}, {"mesh": 7, "index": 0}]},
      {"name": "Shut", "isBinary": true, "binds": [{"mesh": 0, "index": 1, "weight": 100}]}])");
  const CharacterFile file = read_character(rig.write(scratch, "face"));
  const auto match = [&](const MorphCurves& curves) {
    return match_morphs(file, curves, MorphNames::kExpressionsFirst);
  };
  EXPECT_EQ(match({{"happy", {0, 1}}}).curves, (MorphCurves{{"smile", {0, 0.5}}}));
  EXPECT_EQ(match({{"shut", {0.25, 0.75}}}).curves, (MorphCurves{{"face.Blink", {0, 1}}}));
  EXPECT_EQ(match({{"blink", {0, 1}}}).curves, (MorphCurves{{"face.Blink", {0, 1}}}));
  EXPECT_EQ(match({{"Joy", {1, 1}}, {"smile", {0.25, 1}}}).curves,
            (MorphCurves{{"smile", {0.75, 1}}}));
  EXPECT_THAT(match({{"frown", {0, 1}}, {"unused", {0, 0}}}).missing, ElementsAre("frown"));
}

TEST(Morphs, ATakesExpressionsReachItsMotionAndTheCharacter) {
  const Scratch scratch;
  const TakeFile kept(kept_file("walk.sinew"));
  TakeRows rows = kept.rows(0, kept.frame_count());
  for (TakeRows::Row& row : rows.frames) {
    v1::Frame frame;
    ASSERT_TRUE(frame.ParseFromString(row.message));
    for (v1::ActorFrame& actor : *frame.mutable_actors()) {
      if (row.frame >= 8)
        (*actor.mutable_expressions())["Inhale"] = static_cast<float>(row.frame) / 32;
    }
    row.message = frame.SerializeAsString();
  }
  const std::filesystem::path path = scratch.write("face.sinew", "");
  TakeFile(path, kept.header()).append(rows);

  Motion motion = read_take_motion(path, "");
  EXPECT_THAT(motion.morphs, ElementsAre("Inhale"));
  EXPECT_THAT(motion.frames.at(16).morphs, ElementsAre(0.5));
  motion.frames.resize(3);
  motion.start.frame = 7;
  add_take_morphs(path, "renamed", motion);
  EXPECT_THAT(morph_curves(motion).at("Inhale"), ElementsAre(0, 0.25, 0.28125));

  const Outcome outcome =
      run_sinew({"retarget", path, "--character", "mannequin", "-o", scratch / "a.glb"});
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_NEAR(morphs_in(scratch / "a.glb").at("inhale").at(16), 0.5, 1e-5);
}

TEST(Morphs, FollowAJointsAngleUnlessTheyAreKeyed) {
  const Scratch scratch;
  const CharacterFile file = load_character("brute", scratch.write("bones.toml", R"(version = 1
[[morph]]
name = "Left_Biceps"
joint = "LeftForeArm"
angle = [30, 90]
weight = [0, 0.8]
[[morph]]
name = "inhale"
joint = "leftLowerArm"
axis = "-Y"
angle = [0, 120])"));
  Motion motion = at_rest_with(file, "", {0, 0, 0, 0});
  const JointIndex elbow = file.character.bones.at("LeftForeArm");
  motion.frames[1].pose.rotations[elbow] = about(-Vec3::UnitY(), radians(60));
  motion.frames[2].pose.rotations[elbow] = about(Vec3::UnitY(), radians(100));
  motion.frames[3].pose.rotations[elbow] = about(Vec3::UnitX(), radians(80));
  MorphCurves morphs{{"right_biceps", {0, 1, 0, 1}}};
  drive_morphs(file, motion, morphs);
  EXPECT_THAT(morphs.at("left_biceps"), are_weights({0, 0.4F, 0.8F, 0}));
  EXPECT_THAT(morphs.at("inhale"), are_weights({0, 0.5, 0, 0}));
  EXPECT_THAT(morphs.at("right_biceps"), ElementsAre(0, 1, 0, 1));
}

TEST(Morphs, ABoneFileNamesTheLineOfEachMistake) {
  const Scratch scratch;
  const std::vector<std::pair<std::string, std::string>> cases{
      {"name = 'inhale'", "line 2: a [[morph]] follows either"},
      {"name = 'grin'\nmuscle = 'left_soleus'", "line 2: Brute has no morph target \"grin\""},
      {"name = 'inhale'\nmuscle = 'soleus'", "line 4: a muscle is named with its side"},
      {"name = 'inhale'\nmuscle = 'left_heart'", "line 2: \"heart\" is none of the muscles"},
      {"name = 'inhale'\njoint = 'Hips'\nangle = [0, 9]", "line 2: Hips has no angle"},
      {"name = 'inhale'\njoint = 'Head'\nangle = [9, 9]", "line 5: this is two different"}};
  for (const auto& each : cases) {
    EXPECT_THAT(
        [&] {
          load_character("brute",
                         scratch.write("bones.toml", "version = 1\n[[morph]]\n" + each.first));
        },
        testing::ThrowsMessage<FileError>(HasSubstr("bones.toml: " + each.second)));
  }
}

TEST(Morphs, TheBrutesCalfBulgesWhileItsFootBearsHim) {
  const CharacterFile file = load_character("brute");
  Motion walk = routine();
  walk.frames.resize(360);
  MorphCurves morphs;
  drive_morphs(file, retarget_offline(walk, file.character), morphs);
  const std::vector<float>& calf = morphs.at("left_calf");
  Spread bearing;
  Spread swinging;
  for (std::size_t f = 0; f < walk.frames.size(); ++f)
    (walk.frames[f].feet[0].any() ? bearing : swinging).add(calf.at(f));
  EXPECT_GT(bearing.mean(), 0.1);
  EXPECT_GT(bearing.mean(), 1.5 * swinging.mean());
}

TEST(Together, OneCharacterTwiceHasItsOwnNodesAndWeightsAtOneRate) {
  const Scratch scratch;
  const CharacterFile file = read_character(rig_with_face().write(scratch, "face"));
  std::vector<CastMotion> cast{{"Ann", &file, at_rest_with(file, "smile", {0, 1})},
                               {"Ann", &file, at_rest_with(file, "blink", {1, 1, 0.5, 0.5, 0})}};
  cast[1].motion.rate = 60;
  for (const char* name : {"pair.glb", "pair.fbx"}) {
    save_motions_together(scratch / name, cast, {});
    const CharacterFile pair = survey_character(scratch / name).file;
    std::vector<std::string> nodes;
    for (const Model::Node& node : pair.model.nodes) nodes.push_back(node.name);
    EXPECT_THAT(nodes, testing::IsSupersetOf({"Ann:Hips", "Ann_2:Hips"})) << name;
    EXPECT_EQ(std::set(nodes.begin(), nodes.end()).size(), nodes.size()) << name;
    EXPECT_EQ(pair.model.meshes.size(), 2) << name;
    ASSERT_EQ(pair.clips.size(), 1) << name;
    const MorphCurves morphs = morphs_in(scratch / name);
    EXPECT_THAT(morphs.at("smile"), are_weights({0, 0.5, 1, 1, 1})) << name;
    EXPECT_THAT(morphs.at("face.Blink"), are_weights({1, 1, 0.5, 0.5, 0})) << name;
  }
  EXPECT_THAT([&] { save_motions_together(scratch / "pair.bvh", cast, {}); },
              testing::ThrowsMessage<FileError>(HasSubstr("only a .glb or an .fbx")));
}

}  // namespace
}  // namespace sinew::test
