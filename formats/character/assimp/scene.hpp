#pragma once

#include <assimp/scene.h>

#include <filesystem>
#include <map>

#include "formats/character/model.hpp"

namespace sinew::formats {

// Assimp makes a chain of nodes of one FBX node, with a link for each pivot, offset and
// pre-rotation. This is such a chain, taken as one node again.
struct FbxChain {
  struct Link {
    const aiNode* node = nullptr;
    Affine transform = Affine::Identity();
  };

  // Their product is the node's local transform. The last is the node itself.
  std::vector<Link> links;
  // It moves the node's mesh, but not its children.
  Affine node_from_geometry = Affine::Identity();
  // The highest of the nodes that Assimp made for it, geometric ones too.
  const aiNode* top = nullptr;
};

// An FBX file as Assimp has read it.
struct AssimpScene {
  std::filesystem::path path;
  const aiScene* scene = nullptr;
  // One for each node of the model.
  std::vector<FbxChain> chains;
  std::multimap<std::string, NodeIndex> nodes_by_name;
};

Affine to_affine(const aiMatrix4x4& matrix);

// Adds the meshes to a model that has its nodes and materials.
void read_fbx_meshes(const AssimpScene& fbx, Model& model);

// A texture that cannot be found is left out, with a line in `notes`.
void read_fbx_materials(const AssimpScene& fbx, Model& model, std::vector<std::string>& notes);

}  // namespace sinew::formats
