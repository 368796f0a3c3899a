#include "formats/character/bones/root_bone.hpp"

#include <algorithm>

#include "core/retarget/shape/anatomy.hpp"
#include "core/retarget/travel.hpp"
#include "core/text/letters.hpp"

namespace sinew::formats {
namespace {

void insert_root_joint(Character& character, JointIndex hips, Joint root) {
  const auto renumber = [hips](JointIndex& joint) {
    if (joint != kNoJoint && joint >= hips) ++joint;
  };
  std::vector<Joint>& joints = character.skeleton.joints;
  root.parent = joints[hips].parent;
  for (Joint& joint : joints) renumber(joint.parent);
  joints[hips].parent = hips;
  joints[hips].offset -= root.offset;
  joints.insert(joints.begin() + static_cast<std::ptrdiff_t>(hips), std::move(root));
  for (auto& [name, joint] : character.bones) renumber(joint);
  for (Character::Part& part : character.parts) renumber(part.bone);
  for (Skin::Vertex& vertex : character.skin.vertices)
    std::ranges::for_each(vertex.joints, renumber);
  character.skeleton.made_from.reset();
  character.springs.reset();
}

// Importers make bones of the nodes that a skin lists.
void bind_root(Model& model, NodeIndex root, NodeIndex hips, const Trs& hips_at_rest) {
  for (Model::Mesh& mesh : model.meshes) {
    const auto bound = std::ranges::find(mesh.binds, hips, &Model::Bind::node);
    if (bound != mesh.binds.end())
      mesh.binds.push_back({root, hips_at_rest.matrix() * bound->node_from_mesh});
  }
}

}  // namespace

bool has_root_bone(const CharacterFile& file) {
  const JointIndex root = root_bone(file.character);
  if (root == kNoJoint) return false;
  const std::string name = lower_case(file.character.skeleton[root].name);
  return bound_nodes(file.model)[file.joint_nodes[root]] || name.ends_with("root") ||
         name.ends_with("reference");
}

CharacterFile with_root_bone(CharacterFile file) {
  Model& model = file.model;
  const JointIndex hips = pelvis_of(file.character);
  const NodeIndex hips_node = file.joint_nodes[hips];
  const NodeIndex root = model.nodes.size();
  NameGiver names;
  for (const Model::Node& node : model.nodes) names.reserve(node.name);
  model.nodes.push_back({names.unique("root"), model.nodes[hips_node].parent});
  model.nodes[hips_node].parent = root;
  file.rest.emplace_back();
  bind_root(model, root, hips_node, file.rest[hips_node]);

  insert_root_joint(file.character, hips,
                    {.name = model.nodes[root].name,
                     .offset = hips == 0 ? file.rest_from_file.translation : Vec3::Zero()});
  file.joint_nodes.insert(file.joint_nodes.begin() + static_cast<std::ptrdiff_t>(hips), root);
  for (JointIndex j = 0; j < file.joint_nodes.size(); ++j)
    model.nodes[file.joint_nodes[j]].joint = j;
  file.has_added_root = true;
  return file;
}

void add_root_joint(Motion& motion, const Character& rooted) {
  const Skeleton& skeleton = motion.skeleton = rooted.skeleton;
  const JointIndex hips = pelvis_of(rooted);
  const JointIndex root = skeleton[hips].parent;
  for (PoseFrame& frame : motion.frames) {
    Pose& pose = frame.pose;
    pose.rotations.insert(pose.rotations.begin() + static_cast<std::ptrdiff_t>(root),
                          Quat::Identity());
    for (Shift& shift : pose.shifts) shift.joint += shift.joint >= root ? 1 : 0;
    frame.confidence.clear();
    if (root > 0) continue;
    pose.shifts.insert(pose.shifts.begin(),
                       {hips, pose.root_position - skeleton.rest_position(hips)});
    pose.root_position = skeleton[root].offset;
  }
}

}  // namespace sinew::formats
