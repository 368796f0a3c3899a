#include "server/vmc/avatar.hpp"

#include <algorithm>

#include "core/humanoid/bone_names.hpp"
#include "core/retarget/t_pose.hpp"

namespace sinew {
namespace {

// The nearest bone before this one that the character has.
JointIndex humanoid_parent(const Character& character, const HumanoidBone& bone) {
  for (const auto* above = humanoid_bone(bone.parent); above != nullptr;
       above = humanoid_bone(above->parent)) {
    if (character.bones.contains(above->name)) return character.bones.at(above->name);
  }
  return kNoJoint;
}

}  // namespace

Avatar::Avatar(const Character& character, bool normalised)
    : skeleton_(character.skeleton), t_pose_(forward_kinematics(skeleton_, t_pose(character))) {
  const bool own_axes = !normalised && !character.own_axes.empty();
  for (JointIndex j = 0; j < skeleton_.size(); ++j) {
    axes_.push_back(own_axes ? character.own_axes[j].toRotationMatrix()
                             : Mat3(t_pose_[j].rotation.transpose()));
  }
  for (const HumanoidBone& bone : humanoid_bones()) {
    if (!character.bones.contains(bone.name)) continue;
    const JointIndex joint = character.bones.at(bone.name);
    const JointIndex node_above = skeleton_[joint].parent;
    Link link{joint, humanoid_parent(character, bone)};
    if (own_axes && link.parent != kNoJoint) {
      link.parent = node_above;
    } else if (own_axes && node_above != kNoJoint) {
      above_hips_ = {axes_[node_above], skeleton_.rest_position(node_above)};
    }
    links_.push_back(link);
    std::string& name = bones_.emplace_back(Bone{bone.vrm0}).name;
    name[0] = static_cast<char>(std::toupper(name[0]));
    const auto is_named = [&](std::string_view finger) {
      return name.find(finger) != std::string::npos;
    };
    if (std::ranges::any_of(std::array{"Proximal", "Intermediate", "Distal"}, is_named)) {
      fingers_[name] = joint;
    }
  }
}

std::span<const Avatar::Bone> Avatar::bones_in(const Pose& pose) {
  forward_kinematics(skeleton_, pose, world_);
  for (JointIndex j = 0; j < world_.size(); ++j) world_[j].rotation *= axes_[j];
  for (std::size_t i = 0; i < links_.size(); ++i) {
    const Placement& own = world_[links_[i].joint];
    const Placement& parent = links_[i].parent == kNoJoint ? above_hips_ : world_[links_[i].parent];
    bones_[i].parent_from_bone = {Quat(parent.rotation.transpose() * own.rotation),
                                  parent.to_local(own.position)};
  }
  return bones_;
}

void Avatar::bend_finger(std::string_view name, const Quat& turn, Pose& pose) const {
  const auto finger = fingers_.find(name);
  if (finger == fingers_.end()) return;
  const JointIndex joint = finger->second;
  pose.rotations[joint] = Quat(t_pose_[skeleton_[joint].parent].rotation).conjugate() * turn *
                          Quat(t_pose_[joint].rotation);
}

}  // namespace sinew
