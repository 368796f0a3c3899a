#pragma once

#include "core/body/scenery.hpp"
#include "formats/character/character_file.hpp"

// All of it throws FileError.
namespace sinew::formats {

// A glTF file's morph targets can be many times its size, so they are read only when asked for.
CharacterFile with_morph_targets(CharacterFile file);

// A glTF file that need hold no humanoid. It has a model, a rest pose and a document.
CharacterFile read_prop_model(const std::filesystem::path& path);

struct SceneExport {
  struct Player {
    std::string name;
    const CharacterFile* file = nullptr;
    Clip clip;
    // For FBX, whose writer thins the keys itself.
    KeyTolerance tolerance;
  };

  // Each clip has the scene's name, rate and frames.
  std::vector<Player> players;
  Scenery scenery;
  // Empty if there is no scenery.
  std::span<const SceneryFrame> frames;
  // The first player keeps its file's own document, and its nodes' names. The others' nodes are
  // named PLAYER:node.
  bool keeps_first = true;
};

// As one GLB with one animation.
void write_scene(const std::filesystem::path& path, const SceneExport& scene);

// At least one player, all alike and with their clips' props, as one .glb or .fbx with one
// animation, in metres with Y up. Each node has a name of its own, as PLAYER:node. `mesh` is as in
// ClipFileOptions.
void write_players(const std::filesystem::path& path, std::vector<SceneExport::Player> players,
                   bool mesh = true);

}  // namespace sinew::formats
