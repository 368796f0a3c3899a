#include <gmock/gmock.h>

#include "core/math/rotation.hpp"
#include "formats/character/character_file.hpp"
#include "formats/fbx/scene.hpp"
#include "formats/fbx/write_fbx.hpp"
#include "formats/file.hpp"
#include "sim/characters.hpp"
#include "sim/performer.hpp"
#include "tests/fbx/maya_rig.hpp"
#include "tests/support/rigs.hpp"

namespace sinew {
namespace {

FbxScene scene_in(const std::filesystem::path& path) {
  return FbxScene(parse_fbx(test::contents(path)));
}

bool same_records(const FbxRecord& a, const FbxRecord& b) {
  const auto same_values = [](const FbxValue& x, const FbxValue& y) {
    return x.type() == y.type() && x.bytes() == y.bytes();
  };
  return a.name == b.name && std::ranges::equal(a.values, b.values, same_values) &&
         std::ranges::equal(a.children, b.children, same_records);
}

std::size_t key_count(const FbxScene& scene) {
  std::size_t count = 0;
  for (const FbxId curve : scene.all("AnimationCurve")) {
    count += read_raw<std::uint32_t>(scene[curve].find("KeyTime")->value(0).bytes());
  }
  return count;
}

// The furthest that a joint of the file, as Assimp reads it, is from where the clip has it.
double stray_on_reading(const std::filesystem::path& path, const Character& character,
                        const Clip& clip) {
  const Motion read = read_animated_character(path).motion;
  EXPECT_NEAR(read.rate, clip.rate, 1e-3);
  EXPECT_EQ(read.frames.size(), clip.frame_count);
  double worst = 0;
  for (std::size_t f = 0; f < read.frames.size(); ++f) {
    const auto theirs = forward_kinematics(read.skeleton, read.frames[f].pose);
    const auto ours = forward_kinematics(
        character.skeleton, sample(clip, character.skeleton, static_cast<double>(f) / clip.rate));
    for (const auto& [bone, joint] : character.bones) {
      const JointIndex twin = read.skeleton.index_of(character.skeleton[joint].name);
      worst = std::max(worst, (theirs[twin].position - ours[joint].position).norm());
    }
  }
  return worst;
}

TEST(WriteFbx, GivesBackTheMotionOfEveryStyleOfRig) {
  const test::Scratch scratch;
  for (const test::RigStyle& style : test::rig_styles()) {
    SCOPED_TRACE(style.name);
    const CharacterFile file = read_character(test::make_rig(style).write(scratch, style.name));
    const Clip clip = test::with_cubic_keys(test::exercise(file.character));
    for (const bool mesh : {true, false}) {
      write_clip(scratch / "out.fbx", file, clip, {.mesh = mesh});
      EXPECT_LT(stray_on_reading(scratch / "out.fbx", file.character, clip), 1e-4);
      EXPECT_EQ(scene_in(scratch / "out.fbx").all("Geometry").empty(), !mesh);
    }
  }
}

TEST(WriteFbx, AddsTheClipToAnAsciiFileWithPivotsAndRotationOrders) {
  const test::Scratch scratch;
  const CharacterFile file = read_character(scratch.write("rig.fbx", test::maya_rig(true)));
  const Clip clip = test::exercise(file.character);
  write_clip(scratch / "out.fbx", file, clip);
  EXPECT_LT(stray_on_reading(scratch / "out.fbx", file.character, clip), 1e-4);
  const FbxScene before = scene_in(scratch / "rig.fbx");
  const FbxScene after = scene_in(scratch / "out.fbx");
  for (const FbxId id : before.all("Model")) {
    for (const char* key : {"PreRotation", "PostRotation", "RotationPivot", "Lcl Rotation"}) {
      EXPECT_EQ(after[id].vector_property(key, Vec3::Zero()),
                before[id].vector_property(key, Vec3::Zero()));
    }
  }
  EXPECT_TRUE(same_records(after[2], before[2]));
  EXPECT_EQ(after.all("AnimationStack").size(), 1);
}

TEST(WriteFbx, LeavesTheRestOfARealFileAsItWas) {
  SKIP_WITHOUT_DATA();
  const test::Scratch scratch;
  const std::filesystem::path source = test::data_file("characters/arnaud.fbx");
  const CharacterFile file = read_character(source);
  const Clip clip = test::exercise(file.character);
  write_clip(scratch / "out.fbx", file, clip);
  EXPECT_LT(stray_on_reading(scratch / "out.fbx", file.character, clip), 1e-4);
  const FbxScene before = scene_in(source);
  const FbxScene after = scene_in(scratch / "out.fbx");
  for (const char* kind : {"Geometry", "Deformer", "Material", "Pose"}) {
    ASSERT_FALSE(before.all(kind).empty());
    for (const FbxId id : before.all(kind))
      EXPECT_TRUE(same_records(after[id], before[id])) << kind;
  }
  auto parents = after.parents("Model");
  auto old_parents = before.parents("Model");
  for (const FbxId id : before.all("Model")) {
    EXPECT_EQ(after.name_of(id), before.name_of(id));
    EXPECT_EQ(parents[id], old_parents[id]);
  }

  write_clip(scratch / "bare.fbx", file, clip, {.mesh = false});
  EXPECT_LT(stray_on_reading(scratch / "bare.fbx", file.character, clip), 1e-4);
  EXPECT_TRUE(scene_in(scratch / "bare.fbx").all("Geometry").empty());
  EXPECT_EQ(scene_in(scratch / "bare.fbx").all("Pose").size(), 1);
}

TEST(WriteFbx, KeepsFewerKeysWithinATolerance) {
  const test::Scratch scratch;
  const CharacterFile file = character_file_of(built_in_character());
  Motion motion = perform(file.character.skeleton, 120, 1);
  motion.frames.resize(600);
  const Clip clip = to_clip(motion);
  write_clip(scratch / "all.fbx", file, clip, {.mesh = false});
  std::size_t keys = key_count(scene_in(scratch / "all.fbx"));
  for (const double tolerance_m : {0.0005, 0.005}) {
    const KeySummary summary = write_fbx(scratch / "few.fbx", file, clip, {false, tolerance_m});
    const double stray = stray_on_reading(scratch / "few.fbx", file.character, clip);
    EXPECT_LE(stray, summary.stray.worst_m);
    EXPECT_LE(summary.stray.worst_m, tolerance_m);
    EXPECT_GT(stray, tolerance_m / 4);
    const std::size_t fewer = key_count(scene_in(scratch / "few.fbx"));
    EXPECT_LT(fewer, keys * 2 / 3);
    keys = fewer;
  }
}

TEST(WriteFbx, KeepsAMaterialAndABlendShape) {
  const test::Scratch scratch;
  CharacterFile file = read_character(test::make_rig({}).write(scratch, "rig"));
  // Or else its meshes would be read from there again.
  file.gltf.reset();
  file.model.materials = {{.name = "Felt", .colour = {0.25, 0.5, 0.75, 1}}};
  Model::Surface& surface = file.model.meshes.at(0).surfaces.at(0);
  surface.material = 0;
  surface.shapes = {{"Smile", std::vector(surface.positions.size(), Eigen::Vector3f(0, 0.5, 0))}};
  write_clip(scratch / "out.fbx", file, test::exercise(file.character));

  const Model model = read_character(scratch / "out.fbx").model;
  const Model::Surface& read = model.meshes.at(0).surfaces.at(0);
  EXPECT_EQ(read.triangles.size(), surface.triangles.size());
  EXPECT_EQ(model.materials.at(*read.material).colour, file.model.materials[0].colour);
  ASSERT_EQ(read.shapes.size(), 1);
  EXPECT_THAT(read.shapes[0].name, testing::StartsWith("Smile"));
  EXPECT_TRUE(read.shapes[0].moves.back().isApprox(Eigen::Vector3f(0, 0.5, 0)));
}

TEST(WriteFbx, KeepsOddRatesAndASingleFrame) {
  const test::Scratch scratch;
  const CharacterFile file = character_file_of(built_in_character());
  for (const double rate : {30 / 1.001, 26.0, 30.0, 240.0}) {
    Motion motion = perform(file.character.skeleton, rate, 1);
    motion.frames.resize(rate == 30 ? 1 : 40);
    write_clip(scratch / "out.fbx", file, to_clip(motion), {.mesh = false});
    EXPECT_LT(stray_on_reading(scratch / "out.fbx", file.character, to_clip(motion)), 1e-4) << rate;
  }
}

TEST(WriteFbx, MakesANullOfAPropThatSpinsOn) {
  const test::Scratch scratch;
  const CharacterFile file = read_character(scratch.write("rig.fbx", test::maya_rig(false)));
  Clip clip = test::exercise(file.character);
  Clip::Track spin{{}, {{0}, {Vec3(1, 2, 3)}}};
  for (std::size_t f = 0; f < clip.frame_count; ++f) {
    spin.rotation.times.push_back(static_cast<double>(f) / clip.rate);
    spin.rotation.values.push_back(about(Vec3::UnitZ(), radians(30) * static_cast<double>(f)));
  }
  clip.props = {{"Buckle", spin}};
  write_clip(scratch / "out.fbx", file, clip);
  const FbxScene scene = scene_in(scratch / "out.fbx");
  const FbxId prop = scene.all("Model").back();
  EXPECT_EQ(scene.name_of(prop), "Buckle_2");
  EXPECT_EQ(scene[prop].value(2).bytes(), "Null");
  EXPECT_TRUE(
      scene[prop].vector_property("Lcl Translation", Vec3::Zero()).isApprox(Vec3(100, -300, 200)));
  // Its turn about the file's -Y passes through gimbal lock five times.
  const std::vector<FbxId> curves = scene.all("AnimationCurve");
  const std::string& keys =
      scene[curves[curves.size() - 2]].find("KeyValueFloat")->value(0).bytes();
  for (std::size_t f = 0; f < clip.frame_count; ++f) {
    EXPECT_NEAR(read_raw<float>(keys, 12 + 4 * f), -30.0 * static_cast<double>(f), 1e-3);
  }
}

TEST(WriteFbx, WritesNothingForAClipThatIsNotFinite) {
  const test::Scratch scratch;
  const CharacterFile file = character_file_of(built_in_character());
  Clip clip = test::exercise(file.character);
  clip.tracks[0].position = {{0, 1}, {Vec3::Zero(), Vec3::Constant(NAN)}};
  EXPECT_THROW(write_clip(scratch / "out.fbx", file, clip), FileError);
  EXPECT_FALSE(std::filesystem::exists(scratch / "out.fbx"));
}

TEST(WriteFbx, ImagesBesideTheCharacterGoIntoTheFile) {
  const test::Scratch scratch;
  std::string text = test::maya_rig(false);
  text.erase(text.find("Content:"), text.find("bG8=") + 5 - text.find("Content:"));
  scratch.write("logo.png", "the logo's pixels");
  const CharacterFile file = read_character(scratch.write("rig.fbx", text));
  write_clip(scratch / "out.fbx", file, test::exercise(file.character));
  EXPECT_THAT(test::contents(scratch / "out.fbx"), testing::HasSubstr("the logo's pixels"));
}

}  // namespace
}  // namespace sinew
