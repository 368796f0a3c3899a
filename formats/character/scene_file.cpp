#include "formats/character/scene_file.hpp"

#include <spdlog/spdlog.h>

#include "formats/character/gltf/readers.hpp"
#include "formats/character/model_file.hpp"
#include "formats/fbx/write_fbx.hpp"
#include "formats/file.hpp"
#include "platform/text.hpp"

namespace sinew::formats {
namespace {

// Joints have unique names already, and keep them.
CharacterFile with_unique_node_names(CharacterFile file) {
  NameGiver names;
  for (const NodeIndex n : file.joint_nodes) names.reserve(file.model.nodes[n].name);
  for (Model::Node& node : file.model.nodes) {
    if (node.joint == kNoJoint) node.name = names.unique(node.name);
  }
  return file;
}

}  // namespace

CharacterFile with_morph_targets(CharacterFile file) {
  if (!file.gltf) return file;
  try {
    Model again{file.model.nodes};
    read_gltf_meshes(*file.gltf, again, true);
    file.model.meshes = std::move(again.meshes);
  } catch (const FileError& error) {
    spdlog::warn("its morph targets are left out: {}", error.what());
  }
  return file;
}

CharacterFile read_prop_model(const std::filesystem::path& path) {
  CharacterFile file = read_gltf(path).file;
  if (file.model.meshes.empty()) throw FileError(path, "it has no mesh");
  file.rest = local_transforms(file.model);
  return file;
}

void write_players(const std::filesystem::path& path, std::vector<SceneExport::Player> players,
                   bool mesh) {
  NameGiver names;
  std::map<const CharacterFile*, CharacterFile> files;
  for (SceneExport::Player& player : players) {
    player.name = names.unique(platform::as_utf8(player.name));
    if (!files.contains(player.file))
      files[player.file] = with_unique_node_names(with_morph_targets(*player.file));
    player.file = &files[player.file];
  }
  if (extension_of(path) == ".fbx") {
    write_fbx_players(path, players, mesh);
  } else {
    write_scene(path, {.players = std::move(players), .keeps_first = false});
  }
}

}  // namespace sinew::formats
