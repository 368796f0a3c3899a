#include <algorithm>

#include "formats/character/gltf/builder.hpp"
#include "formats/character/gltf/morph_targets.hpp"
#include "formats/character/gltf/writers.hpp"
#include "formats/character/model_file.hpp"
#include "platform/text.hpp"

namespace sinew::formats {
namespace {

NameGiver names_beside(const Model& model) {
  NameGiver names;
  for (const Model::Node& node : model.nodes) names.reserve(node.name);
  return names;
}

void scale_to_metres(CharacterFile& file) {
  const double scale = std::exchange(file.metres_per_unit, 1.0);
  for (Model::Node& node : file.model.nodes) node.local.translation *= scale;
  for (Trs& local : file.rest) local.translation *= scale;
  for (Model::Mesh& mesh : file.model.meshes) {
    for (Model::Bind& bind : mesh.binds) bind.node_from_mesh.translation() *= scale;
    for (Model::Surface& surface : mesh.surfaces) {
      for (Eigen::Vector3f& position : surface.positions) position *= static_cast<float>(scale);
      for (Model::BlendShape& shape : surface.shapes) {
        for (Eigen::Vector3f& move : shape.moves) move *= static_cast<float>(scale);
      }
    }
  }
  file.model.metres_per_unit = 1;
}

// Players leave a bone as the last clip left it, so what other clips move is keyed at rest.
std::map<NodeIndex, Vec3> hold_what_others_move(const CharacterFile& file,
                                                std::vector<Clip::Track>& tracks) {
  std::map<NodeIndex, Vec3> scales;
  if (!file.gltf) return scales;
  for (const JsonField& animation : file.gltf->root()["animations"].items()) {
    for (const JsonField& channel : animation["channels"].items()) {
      const auto n = channel["target"]["node"].optional_index(tracks.size());
      if (!n || file.model.nodes[*n].joint == kNoJoint) continue;
      const Trs& local = file.model.nodes[*n].local;
      const std::string path = channel["target"]["path"].text();
      auto& [rotation, position] = tracks[*n];
      if (path == "rotation" && rotation.times.empty()) rotation = {{0}, {local.rotation}};
      if (path == "translation" && position.times.empty()) position = {{0}, {local.translation}};
      if (path == "scale") scales[*n] = local.scale;
    }
  }
  return scales;
}

// The same among clips that are all yet to be written. One key of a rest would be dropped.
void hold_what_any_moves(std::vector<Clip>& clips, const Skeleton& skeleton) {
  for (JointIndex j = 0; j < skeleton.size(); ++j) {
    const auto rotations = [&](const Clip& clip) { return !clip.tracks[j].rotation.times.empty(); };
    const auto slides = [&](const Clip& clip) { return !clip.tracks[j].position.times.empty(); };
    const bool any_rotates = std::ranges::any_of(clips, rotations);
    const bool any_slides = std::ranges::any_of(clips, slides);
    for (Clip& clip : clips) {
      const std::vector times{0.0, std::max(1.0, clip.frame_count - 1.0) / clip.rate};
      if (any_rotates && !rotations(clip))
        clip.tracks[j].rotation = {times, std::vector(2, Quat::Identity())};
      if (any_slides && !slides(clip))
        clip.tracks[j].position = {times, std::vector(2, skeleton[j].offset)};
    }
  }
}

void add_root_to_skins(GlbBuilder& glb, const Model& model, NodeIndex root, NodeIndex hips) {
  for (const Model::Mesh& mesh : model.meshes) {
    if (mesh.binds.empty() || mesh.binds.back().node != root) continue;
    const std::size_t index = glb.json()["nodes"][mesh.node]["skin"];
    // Several meshes may share a skin.
    if (glb.json()["skins"][index]["joints"].size() + 1 != mesh.binds.size()) continue;
    std::vector<float> matrices;
    for (const Model::Bind& bind : mesh.binds)
      std::copy_n(bind.node_from_mesh.data(), 16, std::back_inserter(matrices));
    const std::size_t accessor = glb.add_floats(matrices, 16, GlbBuilder::Use::kOther);
    nlohmann::json& skin = glb.json()["skins"][index];
    skin["inverseBindMatrices"] = accessor;
    skin["joints"].push_back(root);
    if (skin.value("skeleton", nlohmann::json()) == hips) skin["skeleton"] = root;
  }
}

void add_root_node(GlbBuilder& glb, const CharacterFile& file) {
  const NodeIndex root = file.model.nodes.size() - 1;
  const NodeIndex hips = children_of(file.model)[root][0];
  for (const auto& [list, key] : {std::pair("nodes", "children"), std::pair("scenes", "nodes")}) {
    if (!glb.json().contains(list)) continue;
    for (nlohmann::json& holder : glb.json()[list]) {
      if (holder.contains(key))
        std::replace(holder[key].begin(), holder[key].end(), nlohmann::json(hips),
                     nlohmann::json(root));
    }
  }
  glb.add("nodes", {{"children", std::vector{hips}}});
  add_root_to_skins(glb, file.model, root, hips);
}

void add_clip(GlbBuilder& glb, const CharacterFile& file, const Clip& clip) {
  const OwnNodeKeys keys = key_own_nodes(glb, file, clip);
  glb.add_animation(clip, keys.tracks, keys.scales, weight_channels(glb, file, clip));
}

}  // namespace

CharacterFile in_gltf_terms(CharacterFile file) {
  file.gltf.reset();
  scale_to_metres(file);
  Model& model = file.model;
  NameGiver names = names_beside(model);
  const auto add_node = [&](const std::string& name, const Trs& local) {
    model.nodes.push_back({names.unique(name), kNoNode, local});
    file.rest.push_back(local);
    return model.nodes.size() - 1;
  };
  for (Model::Node& node : model.nodes) {
    if (node.parent == kNoNode) node.parent = model.nodes.size();
  }
  add_node("Armature", {.rotation = model.y_up_from_file});
  file.rest_from_file.rotation *= std::exchange(model.y_up_from_file, Quat::Identity()).conjugate();

  const auto children = children_of(model);
  const std::vector<bool> bound = bound_nodes(model);
  for (Model::Mesh& mesh : model.meshes) {
    if (mesh.binds.empty()) continue;
    if (children[mesh.node].empty() && !bound[mesh.node]) {
      model.nodes[mesh.node].parent = kNoNode;
      model.nodes[mesh.node].local = file.rest[mesh.node] = {};
    } else {
      mesh.node = add_node(model.nodes[mesh.node].name, {});
    }
  }
  return file;
}

void add_gltf_props(GlbBuilder& glb, const CharacterFile& file, const Clip& clip, NodeKeys& keys) {
  NameGiver names = names_beside(file.model);
  for (const auto& [name, track] : keys.props) {
    nlohmann::json item;
    item["name"] = names.unique(name.empty() ? "Prop" : platform::as_utf8(name));
    glb.set_transform(glb.add_node(std::move(item)), sample(track, {}, 0));
    keys.nodes.push_back(track);
  }
  // glTF has no curves of plain values, so each is the X of an empty node.
  for (const auto& [name, values] : clip.curves) {
    glb.add_node({{"name", names.unique(platform::as_utf8(name))}});
    Keys<Vec3>& position = keys.nodes.emplace_back().position;
    for (std::size_t f = 0; f < values.size(); ++f) {
      if (!needs_key(values, f)) continue;
      position.times.push_back(static_cast<double>(f) / clip.rate);
      position.values.emplace_back(values[f], 0, 0);
    }
  }
}

void keep_clip_length(const CharacterFile& file, const Clip& clip, NodeKeys& keys) {
  const NodeIndex hips =
      file.joint_nodes[file.character.bones.contains("Hips") ? file.character.bones.at("Hips") : 0];
  keep_length(keys.nodes[hips].position, file.model.nodes[hips].local.translation, clip);
}

OwnNodeKeys key_own_nodes(GlbBuilder& glb, const CharacterFile& file, const Clip& clip) {
  NodeKeys keys = to_node_keys(file, clip);
  const std::map<NodeIndex, Vec3> scales = hold_what_others_move(file, keys.nodes);
  keep_clip_length(file, clip, keys);
  for (NodeIndex n = 0; n < file.model.nodes.size(); ++n) {
    nlohmann::json& node = glb.json()["nodes"][n];
    node["name"] = file.model.nodes[n].name;
    if (has_keys(keys.nodes[n]) && node.contains("matrix"))
      glb.set_transform(n, file.model.nodes[n].local);
  }
  add_gltf_props(glb, file, clip, keys);
  return {std::move(keys.nodes), scales};
}

std::string character_as_glb(const CharacterFile& file) {
  const CharacterFile shown = file.gltf ? file : in_gltf_terms(file);
  GlbBuilder glb = file.gltf ? GlbBuilder(*file.gltf) : GlbBuilder(shown.model);
  for (NodeIndex n = 0; n < shown.model.nodes.size(); ++n) {
    glb.json()["nodes"][n]["name"] = shown.model.nodes[n].name;
    glb.set_transform(n, shown.rest[n]);
  }
  return glb.bytes();
}

void write_glb(const std::filesystem::path& path, const CharacterFile& file, const Clip& clip) {
  if (file.gltf) {
    GlbBuilder glb(*file.gltf);
    if (file.has_added_root) add_root_node(glb, file);
    add_clip(glb, file, clip);
    glb.write(path);
  } else {
    const CharacterFile converted = in_gltf_terms(file);
    GlbBuilder glb(converted.model);
    std::vector<Clip> clips = own_clips(file);
    clips.push_back(clip);
    hold_what_any_moves(clips, file.character.skeleton);
    for (const Clip& each : clips) add_clip(glb, converted, each);
    glb.write(path);
  }
}

}  // namespace sinew::formats
