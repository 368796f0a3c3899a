#pragma once

#include <map>

#include "formats/character/character_file.hpp"

namespace sinew::formats {

// What a format's reader gives: the file's contents, before a character is found in them.
struct ModelFile {
  // Without its character, its joints and its rest pose.
  CharacterFile file;
  // A VRM's map, by HumanIK name.
  std::map<std::string, NodeIndex> bones;
};

ModelFile read_gltf(const std::filesystem::path& path);
ModelFile read_fbx(const std::filesystem::path& path);

// Names the nodes, and finds the skeleton, the bones and the skin. Throws std::invalid_argument.
CharacterFile find_character(CharacterFile file, const std::map<std::string, NodeIndex>& bones,
                             const HumanoidHints& hints);

// Local transforms that put the nodes where the meshes were bound, if that is another pose.
std::optional<std::vector<Trs>> bind_pose(const Model& model);

// For each mesh, the joint of each of its binds, or of its node; none if the body does not move it.
std::vector<std::vector<JointIndex>> moving_joints(const Model& model);

// The meshes that the joints move, in the file's world, with their textures' colours.
Skin gather_skin(const Model& model, std::span<const Affine> file_from_node);

bool moves_bones(const CharacterFile& file, const NodeClip& clip);

// Throws std::invalid_argument if the clip moves no bone and no morph, or is too long.
Motion play_clip(const CharacterFile& file, const NodeClip& clip);

// The file's clips on its skeleton, to be written in another format. It warns of any that cannot
// be.
std::vector<Clip> own_clips(const CharacterFile& file);

}  // namespace sinew::formats
