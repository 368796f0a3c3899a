#pragma once

#include <optional>

#include "formats/character/character_file.hpp"
#include "formats/character/node_keys.hpp"
#include "formats/fbx/scene.hpp"

namespace sinew::formats {

// A character in an FBX scene.
struct FbxRig {
  FbxScene scene;
  // The model of each node of the character's file; kFbxRoot if it has none.
  std::vector<FbxId> models;
  // Of the null that the bones hang from, in a new scene.
  Affine file_from_armature = Affine::Identity();
  // The bones that have been moved aside for Blender.
  std::set<NodeIndex> unwelded;
};

// The character's own FBX file, with its takes. Nothing if its models are not the file's nodes.
std::optional<FbxRig> own_fbx_rig(const CharacterFile& file, bool with_mesh);

// Which nodes an FBX file should have as bones.
std::vector<bool> fbx_bones(const CharacterFile& file, const Clip& clip);

// The same character in its rest pose, bound there, and with no scale on its bones, which
// importers drop from a bind pose.
CharacterFile with_plain_bones(CharacterFile file, const std::vector<bool>& bones);

// Adds a character with plain bones to a scene that has its axes and unit.
FbxRig new_fbx_rig(FbxScene scene, const CharacterFile& file, const std::vector<bool>& bones,
                   bool with_mesh);

// Its geometry, blend shapes and skin, and those of `materials` that it uses.
void add_fbx_mesh(FbxRig& rig, const Model::Mesh& mesh, FbxId model,
                  std::span<const FbxId> materials, std::span<const Affine> file_from_node);

// An object for each of the model's materials, and a last one for surfaces that have none.
std::vector<FbxId> add_fbx_materials(FbxScene& scene, const Model& model);

void add_bind_pose(FbxScene& scene, const std::map<FbxId, Affine>& file_from_models);

}  // namespace sinew::formats
