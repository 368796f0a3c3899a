#include <gmock/gmock.h>

#include "sim/characters.hpp"
#include "tests/support/files.hpp"
#include "tests/support/importers.hpp"
#include "tests/support/kept.hpp"
#include "tests/support/process.hpp"
#include "tests/support/rigs.hpp"

namespace sinew::test {
namespace {

// Files for other programs to read, and the glTF files that they were made from.
class Exports : public testing::Test {
 protected:
  void add(const CharacterFile& file, const std::filesystem::path& source,
           const std::vector<std::string>& extensions) {
    const Clip clip = exercise(file.character);
    for (const std::string& extension : extensions) {
      const std::filesystem::path path = scratch_ / (file.character.name + extension);
      if (extension == ".vrma") {
        write_clip(path, file, clip);
      } else {
        exports_.push_back(write_export(path, file, clip));
      }
      if (extension == ".fbx" || extension == ".bvh") continue;
      gltf_files_.push_back(path);
      gltf_files_.push_back(file.gltf && extension != ".vrma" ? source : "");
    }
  }

  void expect_no_new_gltf_errors() const {
    std::vector<std::filesystem::path> paths = gltf_files_;
    std::erase(paths, "");
    const auto errors = gltf_errors(paths);
    auto next = errors.begin();
    for (std::size_t f = 0; f < gltf_files_.size(); f += 2) {
      const std::vector<std::string>& found = *next++;
      const auto old = gltf_files_[f + 1].empty() ? std::vector<std::string>() : *next++;
      EXPECT_THAT(found, testing::IsSubsetOf(old)) << gltf_files_[f];
    }
  }

  const Scratch& scratch() const { return scratch_; }
  const std::vector<Export>& exports() const { return exports_; }

 private:
  Scratch scratch_;
  std::vector<Export> exports_;
  // In pairs: what was written, and its source or nothing.
  std::vector<std::filesystem::path> gltf_files_;
};

TEST_F(Exports, OfTheSampleCharactersOpenInOtherPrograms) {
  SKIP_WITHOUT_DATA();
  for (const char* name :
       {"ue-male.glb", "kaykit-knight.glb", "cesium-man-unnamed.gltf", "arnaud.fbx",
        "godette-vrm0-springs.vrm", "cool-loops-vrm0-mixamo-names.vrm", "robot-vrm1.vrm"}) {
    const std::filesystem::path source = data_file("characters") / name;
    add(read_character(source), source, {".glb", ".vrma", ".bvh"});
  }
  expect_no_new_gltf_errors();
  expect_three_agrees(exports());
  expect_blender_agrees(exports());
}

TEST_F(Exports, OfGeneratedCharactersOpenInOtherPrograms) {
  add(character_file_of(built_in_character()), "", {".glb", ".vrma", ".bvh"});
  for (const RigStyle& style : rig_styles()) {
    const std::filesystem::path source = make_rig(style).write(scratch(), style.name);
    // A bone in Blender cannot be sheared.
    if (style.name != "uneven") add(read_character(source), source, {".glb"});
  }
  expect_no_new_gltf_errors();
  expect_three_agrees(exports());
  expect_blender_agrees(exports());
}

// Blender puts its own tangents on cubic keys.
TEST_F(Exports, WithCubicKeysOrUnevenScalePlayInThreeJs) {
  std::vector<Export> exports;
  std::vector<std::filesystem::path> paths;
  for (const RigStyle& style : rig_styles()) {
    const CharacterFile file = read_character(make_rig(style).write(scratch(), style.name));
    paths.push_back(scratch() / (style.name + ".glb"));
    exports.push_back(write_export(paths.back(), file, with_cubic_keys(exercise(file.character))));
    exports.back().skinned = style.name != "uneven";
  }
  EXPECT_THAT(gltf_errors(paths), testing::Each(testing::IsEmpty()));
  expect_three_agrees(exports);
}

TEST_F(Exports, ASampleClipIsReadAsThreeJsPlaysIt) {
  SKIP_WITHOUT_DATA();
  const std::filesystem::path path = data_file("characters/kaykit-knight.glb");
  const Motion motion = read_animated_character(path).motion;
  expect_three_agrees({{path, read_character(path).character, to_clip(motion)}});
}

TEST_F(Exports, AWholeSceneWithEffectsIsValid) {
  const std::string effects =
      "[[cloth]]\ncolumns = 6\nrows = 6\nactor = 'hero'\n[[emitter]]\nobject = 'ball'\nper_second "
      "= 20\n";
  const Outcome outcome =
      run_sinew({"edit", scratch().write("scene.toml", kept_bytes("edits.toml") + effects), "-o",
                 scratch() / "scene.glb"});
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(gltf_errors({scratch() / "scene.glb"}).at(0), testing::IsEmpty());
}

TEST_F(Exports, TheValidatorFindsAPlantedError) {
  TestGltf rig = make_rig({});
  rig.json["nodes"][1]["rotation"] = {0, 0, 0, 0.5};
  EXPECT_THAT(gltf_errors({rig.write(scratch(), "bad")}).at(0),
              testing::ElementsAre("ROTATION_NON_UNIT at /nodes/1/rotation"));
}

}  // namespace
}  // namespace sinew::test
