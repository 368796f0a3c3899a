#include <fmt/core.h>

#include <algorithm>

#include "core/humanoid/bone_names.hpp"
#include "formats/character/gltf/readers.hpp"

namespace sinew::formats {
namespace {

Trs read_local_transform(const JsonField& node) {
  if (node["matrix"]) {
    Affine matrix;
    node["matrix"].read_numbers(matrix.data(), 16);
    return to_trs(matrix);
  }
  Trs local;
  node["translation"].read_numbers(local.translation.data(), 3);
  node["rotation"].read_numbers(local.rotation.coeffs().data(), 4);
  node["scale"].read_numbers(local.scale.data(), 3);
  if (!std::isnormal(local.rotation.norm())) node["rotation"].fail("is not a rotation");
  local.rotation.normalize();
  return local;
}

void require_trees(const JsonField& nodes, const Model& model) {
  std::vector<std::size_t> depths(model.nodes.size());
  for (const NodeIndex n : parents_first(model)) {
    depths[n] = model.nodes[n].parent == kNoNode ? 1 : depths[model.nodes[n].parent] + 1;
    if (depths[n] > kMostNodeDepth) {
      nodes.at(n).fail(fmt::format("lies deeper than the limit of {} nodes", kMostNodeDepth));
    }
  }
  const auto unreached = std::ranges::find(depths, 0);
  if (unreached == depths.end()) return;
  NodeIndex n = unreached - depths.begin();
  for (; depths[n] == 0; n = model.nodes[n].parent) depths[n] = 1;
  nodes.at(n).fail("is its own ancestor");
}

void read_gltf_nodes(const JsonField& nodes, Model& model) {
  if (nodes.size() > kMostNodes) nodes.fail(fmt::format("are over the limit of {}", kMostNodes));
  model.nodes.resize(nodes.size());
  for (NodeIndex n = 0; n < nodes.size(); ++n) {
    const JsonField node = nodes.at(n);
    model.nodes[n].name = node["name"].text();
    model.nodes[n].local = read_local_transform(node);
    for (const JsonField& child : node["children"].items()) {
      NodeIndex& parent = model.nodes[child.index_below(nodes.size())].parent;
      if (parent != kNoNode && parent != n) {
        child.fail(fmt::format("is a child of nodes[{}] already", parent));
      }
      parent = n;
    }
  }
  require_trees(nodes, model);
}

// Sets the format too.
void read_vrm_bones(const JsonField& extensions, ModelFile& read) {
  const auto map = [&](const HumanoidBone& bone, const JsonField& entry) {
    const auto node = entry["node"].optional_index(read.file.model.nodes.size());
    if (node) read.bones[bone.name] = *node;
  };
  for (const auto& [extension, format] :
       {std::pair{"VRMC_vrm", "vrm1"}, std::pair{"VRMC_vrm_animation", "vrma"}}) {
    if (!extensions[extension]) continue;
    read.file.format = format;
    const JsonField bones = extensions[extension]["humanoid"]["humanBones"];
    for (const HumanoidBone& bone : humanoid_bones()) map(bone, bones[bone.vrm1.c_str()]);
    return;
  }
  if (!extensions["VRM"]) return;
  read.file.format = "vrm0";
  for (const JsonField& entry : extensions["VRM"]["humanoid"]["humanBones"].items()) {
    const auto bone =
        std::ranges::find(humanoid_bones(), entry["bone"].text(), &HumanoidBone::vrm0);
    if (bone != humanoid_bones().end()) map(*bone, entry);
  }
}

}  // namespace

ModelFile read_gltf(const std::filesystem::path& path) {
  ModelFile read;
  CharacterFile& file = read.file;
  file.gltf = read_gltf_document(path);
  file.format = file.gltf->was_glb ? "glb" : "gltf";
  const JsonField root = file.gltf->root();
  read_gltf_nodes(root["nodes"], file.model);
  read_vrm_bones(root["extensions"], read);
  read_gltf_meshes(*file.gltf, file.model);
  file.clips = list_gltf_clips(*file.gltf);
  file.read_clip = [document = file.gltf, locals = local_transforms(file.model)](
                       std::size_t index) { return read_gltf_clip(*document, locals, index); };
  return read;
}

}  // namespace sinew::formats
