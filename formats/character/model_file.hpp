#pragma once

#include <functional>
#include <map>

#include "formats/character/character_file.hpp"

namespace sinew {

// Keys this near each other are the parts of one step.
inline constexpr double kOneKeyS = 2e-4;

// One of a file's own animations.
struct NodeClip {
  // A transform whose parts follow their keys, or without keys stay as in `still`.
  struct Factor {
    Trs still;
    Clip::Track track;
    Keys<Vec3> scale;
  };

  // A node's local transform is the product of its factors: one in glTF, more with FBX's pivots.
  std::map<NodeIndex, std::vector<Factor>> nodes;
  // Frames a second, if the file says.
  std::optional<double> rate;
};

// What a format's reader gives: the file's contents, before a character is found in them.
struct ModelFile {
  // Without its character, its joints and its rest pose.
  CharacterFile file;
  // A VRM's map, by HumanIK name.
  std::map<std::string, NodeIndex> bones;
  // Takes an index into CharacterFile::clips.
  std::function<NodeClip(std::size_t)> read_clip;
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

// Throws std::invalid_argument if the clip moves no bone or is too long.
Motion play_clip(const CharacterFile& file, const NodeClip& clip);

}  // namespace sinew
