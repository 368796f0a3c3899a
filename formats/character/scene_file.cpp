#include "formats/character/scene_file.hpp"

#include <spdlog/spdlog.h>

#include "formats/character/gltf/readers.hpp"
#include "formats/character/model_file.hpp"
#include "formats/file.hpp"

namespace sinew::formats {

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

}  // namespace sinew::formats
