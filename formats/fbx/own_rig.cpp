#include <algorithm>
#include <set>

#include "formats/character/side_file.hpp"
#include "formats/fbx/rig.hpp"
#include "formats/fbx/transform.hpp"

namespace sinew::formats {
namespace {

void remove_kinds(FbxScene& scene, const std::set<std::string_view>& kinds) {
  scene.remove_if([&](FbxId, const FbxRecord& object) { return kinds.contains(object.name); });
}

// A mesh's model stays as a null if it is a joint or has others below it.
void remove_meshes(FbxRig& rig) {
  FbxScene& scene = rig.scene;
  remove_kinds(scene, {"Geometry", "Deformer", "Material", "Texture", "LayeredTexture", "Video",
                       "Implementation", "BindingTable"});
  const auto children = scene.children("Model");
  const std::set<FbxId> joints(rig.models.begin(), rig.models.end());
  for (const FbxId id : scene.all("Model")) {
    if (scene[id].value(2).bytes() == "Mesh" && (children.contains(id) || joints.contains(id))) {
      scene.set_subtype(id, "Null");
    }
  }
  scene.remove_if([](FbxId, const FbxRecord& object) {
    return object.name == "Model" && object.value(2).bytes() == "Mesh";
  });
}

// Those of blend shapes and materials that are gone.
void remove_loose_curves(FbxScene& scene) {
  for (const char* kind : {"AnimationCurveNode", "AnimationCurve"}) {
    std::set<FbxId> used;
    for (const FbxScene::PropertyLink& link : scene.property_links(kind)) used.insert(link.child);
    scene.remove_if([&](FbxId id, const FbxRecord& object) {
      return object.name == kind && !used.contains(id);
    });
  }
}

// The file may be written to another folder than its images are in. One that several textures show
// has its bytes only once.
void embed_side_images(FbxScene& scene, const std::filesystem::path& path) {
  const auto text_of = [&](FbxId video, const char* key) {
    const FbxRecord* entry = scene[video].find(key);
    return entry == nullptr ? std::string_view() : std::string_view(entry->value(0).bytes());
  };
  const auto name_of = [&](FbxId video) {
    return std::string(text_of(
        video, text_of(video, "RelativeFilename").empty() ? "Filename" : "RelativeFilename"));
  };
  std::set<std::string> embedded;
  for (const FbxId video : scene.all("Video")) {
    if (!text_of(video, "Content").empty()) embedded.insert(name_of(video));
  }
  for (const FbxId video : scene.all("Video")) {
    if (!embedded.insert(name_of(video)).second) continue;
    std::string bytes = read_fbx_side_image(path, name_of(video));
    if (!bytes.empty()) scene[video].ensure("Content").values = {FbxValue('R', std::move(bytes))};
  }
}

bool lie_alike(const Affine& a, const Affine& b, double metres_per_unit) {
  return (a.linear() - b.linear()).norm() <= 1e-3 * a.linear().norm() &&
         (a.translation() - b.translation()).norm() <=
             1e-5 / metres_per_unit + 1e-5 * a.translation().norm();
}

// The reader numbers repeated names and makes up missing ones, so a joint's model is the one under
// its parent's that lies where it does and shares the most of its name.
bool match_models(const CharacterFile& file, FbxRig& rig) {
  auto children = rig.scene.children("Model");
  for (const NodeIndex n : file.joint_nodes) {
    const Model::Node& node = file.model.nodes[n];
    const FbxId parent = node.parent == kNoNode ? kFbxRoot : rig.models[node.parent];
    if (file.has_added_root && n + 1 == file.model.nodes.size()) {
      rig.models[n] = parent;
      continue;
    }
    const Affine local = node.local.matrix();
    std::vector<FbxId>& choices = children[parent];
    auto best = choices.end();
    std::ptrdiff_t longest = -1;
    for (auto choice = choices.begin(); choice != choices.end(); ++choice) {
      const std::string name = rig.scene.name_of(*choice);
      const auto shared = 2 * (std::ranges::mismatch(name, node.name).in1 - name.begin()) +
                          (name == node.name ? 1 : 0);
      if (shared > longest &&
          lie_alike(local, FbxTransform(rig.scene[*choice]).matrix(), file.metres_per_unit)) {
        longest = shared;
        best = choice;
      }
    }
    if (best == choices.end()) return false;
    rig.models[n] = *best;
    choices.erase(best);
  }
  return true;
}

// Until now, the root's place among the models holds its parent.
void add_root_model(const CharacterFile& file, FbxRig& rig) {
  FbxScene& scene = rig.scene;
  const NodeIndex root = file.model.nodes.size() - 1;
  const FbxId added = scene.add_model(file.model.nodes[root].name, "LimbNode", {});
  const FbxId parent = std::exchange(rig.models[root], added);
  scene.reconnect(rig.models[children_of(file.model)[root][0]], parent, added);
  scene.connect(added, parent);
  for (const FbxId id : scene.all("Pose")) {
    FbxRecord& pose = scene[id];
    FbxRecord& entry = pose.add("PoseNode");
    entry.add("Node", {added});
    entry.add("Matrix", {file_from_nodes(file.model, file.rest)[root]});
    pose.ensure("NbPoseNodes").values = {
        static_cast<std::int32_t>(std::ranges::count(pose.children, "PoseNode", &FbxRecord::name))};
  }
}

// Blender makes a "Root" joint the armature itself, and drops its skin weights.
void make_roots_bones(FbxScene& scene) {
  auto attributes = scene.children("NodeAttribute");
  for (const FbxId id : scene.all("Model")) {
    if (scene[id].value(2).bytes() != "Root") continue;
    scene[id].values[2] = "LimbNode";
    for (const FbxId attribute : attributes[id]) {
      scene[attribute].values[2] = "LimbNode";
      scene[attribute].ensure("TypeFlags").values = {"Skeleton"};
    }
  }
}

}  // namespace

std::optional<FbxRig> own_fbx_rig(const CharacterFile& file, bool with_mesh) {
  FbxRig rig{FbxScene(parse_fbx(*file.fbx)), std::vector(file.model.nodes.size(), kFbxRoot)};
  if (!match_models(file, rig)) return std::nullopt;
  if (file.has_added_root) add_root_model(file, rig);
  make_roots_bones(rig.scene);
  // A take without a layer holds nothing, and three.js fails on it.
  rig.scene.remove_if(
      [layers = rig.scene.children("AnimationLayer")](FbxId id, const FbxRecord& object) {
        return object.name == "AnimationStack" && !layers.contains(id);
      });
  if (with_mesh) {
    embed_side_images(rig.scene, file.path);
    return rig;
  }

  remove_meshes(rig);
  remove_loose_curves(rig.scene);
  const std::vector<Affine> world = file_from_nodes(file.model, file.rest);
  std::map<FbxId, Affine> pose;
  for (const NodeIndex n : file.joint_nodes) pose[rig.models[n]] = world[n];
  if (rig.scene.all("Pose").empty()) add_bind_pose(rig.scene, pose);
  return rig;
}

}  // namespace sinew::formats
