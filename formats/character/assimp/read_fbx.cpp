#include <assimp/config.h>
#include <fmt/core.h>

#include <assimp/postprocess.h>
#include <assimp/Importer.hpp>

#include "formats/character/assimp/scene.hpp"
#include "formats/character/model_file.hpp"
#include "formats/fbx/animation/read_takes.hpp"
#include "formats/fbx/scene.hpp"
#include "formats/file.hpp"
#include "formats/text/words.hpp"
#include "platform/text.hpp"

namespace sinew::formats {
namespace {

constexpr const char* kModelIdKey = "SinewModel";
constexpr std::string_view kLinkMark = "_$AssimpFbx$_";

// Assimp has no limits of its own on nesting or on what arrays unpack to, and follows a cycle of
// nodes until its stack overflows. So the file is first parsed without it.
void require_fbx_trees(const FbxScene& scene) {
  const auto children = scene.children("Model");
  std::set<FbxId> reached;
  std::vector<std::pair<FbxId, std::size_t>> pending{{kFbxRoot, 0}};
  while (!pending.empty()) {
    const auto [model, depth] = pending.back();
    pending.pop_back();
    if (!reached.insert(model).second) {
      throw std::invalid_argument(excerpt(platform::as_utf8(scene.name_of(model))) +
                                  " has two parents, or is its own ancestor");
    }
    if (depth > kMostNodeDepth || reached.size() > kMostNodes) {
      throw std::invalid_argument(fmt::format(
          "its nodes are over the limit of {} in all and {} deep", kMostNodes, kMostNodeDepth));
    }
    const auto below = children.find(model);
    if (below == children.end()) continue;
    for (const FbxId child : below->second) pending.emplace_back(child, depth + 1);
  }
}

// As in "PreRotation". Empty for a node of the file's own.
std::string_view link_kind(const aiNode& node) {
  const std::string_view name = node.mName.C_Str();
  const std::size_t mark = name.rfind(kLinkMark);
  return mark == std::string_view::npos ? "" : name.substr(mark + kLinkMark.size());
}

void add_fbx_nodes(const aiNode& node, NodeIndex parent, FbxChain chain, AssimpScene& fbx,
                   Model& model) {
  const std::string_view kind = link_kind(node);
  const Affine transform = to_affine(node.mTransformation);
  if (chain.top == nullptr && !(kind.starts_with("Geometric") && kind.ends_with("Inverse"))) {
    chain.top = &node;
  }
  if (!kind.starts_with("Geometric")) {
    chain.links.push_back({&node, transform});
  } else if (!kind.ends_with("Inverse")) {
    chain.node_from_geometry = chain.node_from_geometry * transform;
  }
  if (kind.empty()) {
    const std::string name = platform::as_utf8(node.mName.C_Str());
    Affine local = Affine::Identity();
    for (const FbxChain::Link& link : chain.links) local = local * link.transform;
    if (!local.matrix().allFinite()) {
      throw FileError(fbx.path, "the transform of " + excerpt(name) + " is not a number");
    }
    fbx.nodes_by_name.emplace(node.mName.C_Str(), model.nodes.size());
    fbx.chains.push_back(std::exchange(chain, {}));
    model.nodes.push_back({name, parent, to_trs(local)});
    parent = model.nodes.size() - 1;
  }
  for (const aiNode* child : std::span(node.mChildren, node.mNumChildren)) {
    add_fbx_nodes(*child, parent, chain, fbx, model);
  }
}

void read_fbx_axes(const aiMetadata& settings, Model& model) {
  const auto axis = [&](const std::string& name, std::int32_t index) -> Vec3 {
    std::int32_t sign = 1;
    settings.Get(name, index);
    settings.Get(name + "Sign", sign);
    return Vec3::Unit(std::clamp(index, 0, 2)) * (sign < 0 ? -1 : 1);
  };
  Mat3 y_up_from_file;
  y_up_from_file.row(1) = axis("UpAxis", 1);
  y_up_from_file.row(2) = axis("FrontAxis", 2);
  y_up_from_file.row(0) = y_up_from_file.row(1).cross(y_up_from_file.row(2));
  model.y_up_from_file = nearest_rotation(y_up_from_file);
  // Its type depends on Assimp's version.
  float single = 1;
  double centimetres = 1;
  if (settings.Get("UnitScaleFactor", single)) centimetres = single;
  settings.Get("UnitScaleFactor", centimetres);
  model.metres_per_unit = (centimetres > 1e-6 && centimetres < 1e6 ? centimetres : 1) / 100;
}

// Assimp's converter aborts on some animation and changes other, so it is given none. Each model is
// marked with its id, since names may repeat.
std::string bytes_for_assimp(FbxScene scene) {
  scene.remove_if(
      [](FbxId, const FbxRecord& object) { return object.name.starts_with("Animation"); });
  for (const FbxId model : scene.all("Model"))
    scene[model].set_property({kModelIdKey, "KString", "", "U"}, {std::to_string(model)});
  return scene.take_bytes();
}

std::map<FbxId, NodeIndex> nodes_of_models(const AssimpScene& fbx) {
  std::map<FbxId, NodeIndex> nodes;
  for (NodeIndex n = 0; n < fbx.chains.size(); ++n) {
    const aiMetadata* marks = fbx.chains[n].links.back().node->mMetaData;
    if (aiString id; marks != nullptr && marks->Get(kModelIdKey, id))
      nodes[std::strtoll(id.C_Str(), nullptr, 10)] = n;
  }
  return nodes;
}

void list_fbx_clips(const std::shared_ptr<const FbxScene>& scene, std::map<FbxId, NodeIndex> nodes,
                    CharacterFile& file) {
  const auto takes = std::make_shared<FbxTakes>(*scene);
  for (std::size_t take = 0; take < takes->size(); ++take) {
    file.clips.push_back({platform::as_utf8(takes->name(take))});
    try {
      const NodeClip clip = takes->read(take, {});
      file.clips.back().duration_s = (clip.frames - 1) / clip.rate;
    } catch (const std::invalid_argument& reason) {
      // The character is of use without it.
      file.guesses.emplace_back(reason.what());
    }
  }
  file.read_clip = [scene, takes, nodes = std::move(nodes)](std::size_t take) {
    return takes->read(take, nodes);
  };
}

}  // namespace

Affine to_affine(const aiMatrix4x4& matrix) {
  Affine transform = Affine::Identity();
  for (int row = 0; row < 3; ++row) {
    for (int column = 0; column < 4; ++column) transform(row, column) = matrix[row][column];
  }
  return transform;
}

ModelFile read_fbx(const std::filesystem::path& path) {
  ModelFile read;
  CharacterFile& file = read.file;
  file.format = "fbx";
  file.fbx = std::make_shared<std::string>(read_file(path, kMostCharacterBytes));
  std::shared_ptr<const FbxScene> whole;
  std::string still;
  try {
    whole = std::make_shared<FbxScene>(parse_fbx(*file.fbx));
    require_fbx_trees(*whole);
    still = bytes_for_assimp(*whole);
  } catch (const std::invalid_argument& error) {
    throw FileError(path, std::string("cannot be read as FBX: ") + error.what());
  }
  Assimp::Importer importer;
  importer.SetPropertyBool(AI_CONFIG_IMPORT_FBX_PRESERVE_PIVOTS, true);
  importer.SetPropertyBool(AI_CONFIG_IMPORT_REMOVE_EMPTY_BONES, false);
  AssimpScene fbx{path};
  fbx.scene = importer.ReadFileFromMemory(still.data(), still.size(), aiProcess_Triangulate, "fbx");
  if (fbx.scene == nullptr || fbx.scene->mRootNode == nullptr) {
    throw FileError(
        path,
        "cannot be read as FBX: " +
            on_one_line(platform::as_utf8(std::string(importer.GetErrorString()).substr(0, 200))));
  }
  const aiScene& scene = *fbx.scene;
  if (scene.mMetaData != nullptr) read_fbx_axes(*scene.mMetaData, file.model);
  for (const aiNode* top : std::span(scene.mRootNode->mChildren, scene.mRootNode->mNumChildren)) {
    add_fbx_nodes(*top, kNoNode, {}, fbx, file.model);
  }
  read_fbx_materials(fbx, file.model, file.guesses);
  read_fbx_meshes(fbx, file.model);
  list_fbx_clips(whole, nodes_of_models(fbx), file);
  return read;
}

}  // namespace sinew::formats
