#pragma once

#include "formats/character/gltf/document.hpp"
#include "formats/character/model_file.hpp"

namespace sinew::formats {

// Adds the textures, materials and meshes to a model that has its nodes.
void read_gltf_meshes(const GltfDocument& document, Model& model, bool with_shapes = false);

// Gives a character that has been found the spring bones of its file, in either version of VRM.
void read_vrm_springs(CharacterFile& file);

std::vector<CharacterFile::OwnClip> list_gltf_clips(const GltfDocument& document);
NodeClip read_gltf_clip(const GltfDocument& document, std::span<const Trs> locals,
                        std::size_t index);

}  // namespace sinew::formats
