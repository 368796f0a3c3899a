#include <gmock/gmock.h>

#include "formats/character/scene_file.hpp"
#include "sim/characters.hpp"
#include "tests/fbx/maya_rig.hpp"
#include "tests/support/importers.hpp"
#include "tests/support/rigs.hpp"

namespace sinew::test {
namespace {

// The built-in character, with a morph that makes it a third larger, and one before it that is
// idle.
Export swelling_export(const std::filesystem::path& path) {
  CharacterFile file = character_file_of(built_in_character());
  Model::Surface& surface = file.model.meshes.at(0).surfaces.at(0);
  surface.shapes = {{"idle", surface.positions}, {"swell"}};
  std::vector<Vec3> moves;
  for (const Eigen::Vector3f& position : surface.positions) {
    surface.shapes[1].moves.emplace_back(position / 3);
    moves.emplace_back(position.cast<double>() / 3);
  }
  Clip clip = exercise(file.character);
  for (std::size_t f = 0; f < clip.frame_count; ++f)
    clip.morphs["swell"].push_back(std::min(static_cast<float>(f) / 25, 1.0F));
  Export written = write_export(path, file, clip);
  written.morph_moves = std::move(moves);
  return written;
}

TEST(MorphExports, AndThoseOfTwoCharactersOpenInOtherPrograms) {
  const Scratch scratch;
  // Neither is in metres with Y up.
  const CharacterFile ann = read_character(make_rig(rig_styles().at(2)).write(scratch, "ann"));
  const CharacterFile ben = read_character(scratch.write("ben.fbx", maya_rig(false)));
  std::vector<SceneExport::Player> players{{"Ann", &ann, exercise(ann.character)},
                                           {"Ben", &ben, with_cubic_keys(exercise(ben.character))}};
  players[0].clip.props.clear();
  std::vector<Export> exports;
  for (const std::string extension : {".glb", ".fbx"}) {
    exports.push_back(swelling_export(scratch / ("swell" + extension)));
    write_players(scratch / ("pair" + extension), players);
    for (const SceneExport::Player& player : players) {
      Export& each =
          exports.emplace_back(scratch / ("pair" + extension), player.file->character, player.clip);
      for (Joint& joint : each.character.skeleton.joints) joint.name.insert(0, player.name + ":");
    }
  }
  EXPECT_THAT(gltf_errors({scratch / "swell.glb", scratch / "pair.glb"}),
              testing::Each(testing::IsEmpty()));
  expect_three_agrees(exports);
  expect_blender_agrees(exports);
}

}  // namespace
}  // namespace sinew::test
