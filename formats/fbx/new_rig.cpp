#include <algorithm>

#include "formats/fbx/rig.hpp"

namespace sinew::formats {
namespace {

// A node can be a rigid mesh's model, unless it is a bone. A skinned mesh's model is at the
// origin of the scene, which is the one place where all importers skin it alike.
std::vector<const Model::Mesh*> meshes_in_place(const Model& model,
                                                const std::vector<bool>& bones) {
  std::vector<const Model::Mesh*> shown(model.nodes.size());
  for (const Model::Mesh& mesh : model.meshes) {
    if (mesh.binds.empty() && !bones[mesh.node]) shown[mesh.node] = &mesh;
  }
  return shown;
}

// Those that are there only to show a mesh that will not be theirs.
std::vector<bool> needless_nodes(const Model& model, bool with_mesh) {
  const auto children = children_of(model);
  const std::vector<bool> bound = bound_nodes(model);
  std::vector<bool> needless(model.nodes.size());
  for (const Model::Mesh& mesh : model.meshes) {
    needless[mesh.node] = model.nodes[mesh.node].joint == kNoJoint && !bound[mesh.node] &&
                          children[mesh.node].empty() && (!with_mesh || !mesh.binds.empty());
  }
  return needless;
}

}  // namespace

std::vector<bool> fbx_bones(const CharacterFile& file, const Clip& clip) {
  const Skeleton& skeleton = file.character.skeleton;
  std::vector<bool> bones = bound_nodes(file.model);
  for (const auto& [name, joint] : file.character.bones) bones[file.joint_nodes[joint]] = true;
  // Blender makes an armature of each null that has bones, so a null is never above a second one.
  std::vector<bool> above_bones(skeleton.size());
  std::vector<int> branches(skeleton.size());
  for (JointIndex j = skeleton.size(); j-- > 0;) {
    if (has_keys(clip.tracks[j])) bones[file.joint_nodes[j]] = true;
    if (j == 0 || !(above_bones[j] || bones[file.joint_nodes[j]])) continue;
    above_bones[skeleton[j].parent] = true;
    ++branches[skeleton[j].parent];
  }
  for (JointIndex j = 1; j < skeleton.size(); ++j) {
    const JointIndex parent = skeleton[j].parent;
    if (bones[file.joint_nodes[parent]] || (above_bones[j] && branches[parent] > 1)) {
      bones[file.joint_nodes[j]] = true;
    }
  }
  return bones;
}

CharacterFile with_plain_bones(CharacterFile file, const std::vector<bool>& bones) {
  Model& model = file.model;
  const std::vector<Affine> world = file_from_nodes(model, file.rest);
  std::vector<Affine> plain = world;
  for (const NodeIndex n : parents_first(model)) {
    const NodeIndex parent = model.nodes[n].parent;
    const Affine above = parent == kNoNode ? Affine::Identity() : plain[parent];
    Trs& local = file.rest[n];
    if (parent != kNoNode && !above.isApprox(world[parent]) && !is_flat(above.linear())) {
      local = to_trs(above.inverse() * world[n]);
    }
    if (bones[n]) local.scale.setOnes();
    plain[n] = above * local.matrix();
    model.nodes[n].local = local;
  }
  for (Model::Mesh& mesh : model.meshes) {
    const bool skinned = !mesh.binds.empty();
    if (!skinned &&
        (plain[mesh.node].isApprox(world[mesh.node]) || is_flat(plain[mesh.node].linear()))) {
      continue;
    }
    std::vector<Affine> places = world;
    if (!skinned) places[mesh.node] = plain[mesh.node].inverse() * world[mesh.node];
    mesh = posed(std::move(mesh), places);
    if (!skinned) mesh.binds.clear();
    for (Model::Bind& bind : mesh.binds) bind.node_from_mesh = plain[bind.node].inverse();
  }
  return file;
}

FbxRig new_fbx_rig(FbxScene scene, const CharacterFile& file, const std::vector<bool>& bones,
                   bool with_mesh) {
  const Model& model = file.model;
  FbxRig rig{std::move(scene), std::vector(model.nodes.size(), kFbxRoot)};
  const std::vector<Affine> world = file_from_nodes(model);
  const std::vector<const Model::Mesh*> shown = meshes_in_place(model, bones);
  const std::vector<bool> needless = needless_nodes(model, with_mesh);
  const auto top = std::ranges::find_if(file.joint_nodes, [&](NodeIndex n) { return bones[n]; });
  if (top != file.joint_nodes.end() && model.nodes[*top].parent != kNoNode) {
    rig.file_from_armature = world[model.nodes[*top].parent];
  }
  std::map<FbxId, Affine> pose;
  NameGiver names;
  for (const NodeIndex n : parents_first(model)) {
    if (needless[n]) continue;
    const Model::Node& node = model.nodes[n];
    const char* other = with_mesh && shown[n] != nullptr ? "Mesh" : "Null";
    rig.models[n] = rig.scene.add_model(node.name, bones[n] ? "LimbNode" : other, node.local);
    rig.scene.connect(rig.models[n], node.parent == kNoNode ? kFbxRoot : rig.models[node.parent]);
    names.reserve(node.name);
    // A bind pose must have all that is above its bones.
    if (bones[n] || node.joint != kNoJoint || n == model.nodes[file.joint_nodes[0]].parent)
      pose[rig.models[n]] = world[n];
  }
  if (with_mesh && !model.meshes.empty()) {
    const std::vector<FbxId> materials = add_fbx_materials(rig.scene, model);
    for (const Model::Mesh& mesh : model.meshes) {
      FbxId id = rig.models[mesh.node];
      if (shown[mesh.node] != &mesh) {
        id = rig.scene.add_model(names.unique(model.nodes[mesh.node].name), "Mesh", {});
        rig.scene.connect(id, mesh.binds.empty() ? rig.models[mesh.node] : kFbxRoot);
      }
      if (!mesh.binds.empty()) pose[id] = Affine::Identity();
      add_fbx_mesh(rig, mesh, id, materials, world);
    }
    const auto users = rig.scene.parents("Model");
    rig.scene.remove_if([&](FbxId id, const FbxRecord& object) {
      return object.name == "Material" && id == materials.back() && !users.contains(id);
    });
  }
  add_bind_pose(rig.scene, pose);
  return rig;
}

void add_bind_pose(FbxScene& scene, const std::map<FbxId, Affine>& file_from_models) {
  FbxRecord& pose = scene[scene.add("Pose", "BindPose", "Pose", "BindPose")];
  pose.add("Type", {"BindPose"});
  pose.add("Version", {100});
  pose.add("NbPoseNodes", {static_cast<std::int32_t>(file_from_models.size())});
  for (const auto& [id, matrix] : file_from_models) {
    FbxRecord& entry = pose.add("PoseNode");
    entry.add("Node", {id});
    entry.add("Matrix", {matrix});
  }
}

}  // namespace sinew::formats
