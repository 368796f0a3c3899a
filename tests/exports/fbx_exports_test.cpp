#include "sim/characters.hpp"
#include "tests/fbx/maya_rig.hpp"
#include "tests/support/importers.hpp"
#include "tests/support/rigs.hpp"

namespace sinew::test {
namespace {

void expect_importers_agree(const std::vector<Export>& exports) {
  expect_three_agrees(exports);
  expect_blender_agrees(exports);
}

TEST(FbxExports, OfTheSampleCharactersOpenInOtherPrograms) {
  SKIP_WITHOUT_DATA();
  const Scratch scratch;
  std::vector<Export> exports;
  for (const auto& entry : std::filesystem::directory_iterator(data_file("characters"))) {
    const std::string name = entry.path().stem();
    if (name.starts_with("fox")) continue;
    const CharacterFile file = read_character(entry.path());
    const Clip clip = exercise(file.character);
    exports.push_back(write_export(scratch / (name + ".fbx"), file, clip));
    if (!file.fbx) continue;
    exports.push_back(write_export(scratch / (name + "-bare.fbx"), file, clip, {.mesh = false}));
  }
  expect_importers_agree(exports);
}

TEST(FbxExports, OfGeneratedCharactersOpenInOtherPrograms) {
  const Scratch scratch;
  std::vector<Export> exports;
  const auto add = [&](const std::string& name, const CharacterFile& file,
                       const ClipFileOptions& options = {}) {
    const Clip clip = with_cubic_keys(exercise(file.character));
    exports.push_back(write_export(scratch / (name + ".fbx"), file, clip, options));
  };
  add("built-in", character_file_of(built_in_character()));
  add("thinned", character_file_of(built_in_character()), {.mesh = false, .tolerance = 0.0009});
  add("from-ascii", read_character(scratch.write("ascii.fbx", maya_rig(false))));
  for (const RigStyle& style : rig_styles()) {
    add(style.name, read_character(make_rig(style).write(scratch, style.name)));
    exports.back().skinned = style.name != "uneven";
  }

  TestGltf scaled = make_rig({});
  scaled.json["nodes"][scaled.node("Spine")]["scale"] = {1.2, 1.2, 1.2};
  add("scaled-bone", read_character(scaled.write(scratch, "scaled-bone")));

  // The root is a bone, and the hips are straight above it.
  const CharacterFile rooted = read_character(make_rig({}).write(scratch, "rooted"));
  Clip clip = exercise(rooted.character);
  clip.tracks[0].position = {{0, 1}, {Vec3(0, 0.01, 0), Vec3(1, 0.01, 0)}};
  exports.push_back(write_export(scratch / "rooted.fbx", rooted, clip));
  expect_importers_agree(exports);
}

}  // namespace
}  // namespace sinew::test
