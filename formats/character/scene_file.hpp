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
    // A weight for each frame.
    std::map<std::string, std::vector<float>> morphs;
  };

  // The first keeps its file's own document. Each clip has the scene's name, rate and frames.
  std::vector<Player> players;
  Scenery scenery;
  std::span<const SceneryFrame> frames;
};

// As one GLB with one animation.
void write_scene(const std::filesystem::path& path, const SceneExport& scene);

}  // namespace sinew::formats
