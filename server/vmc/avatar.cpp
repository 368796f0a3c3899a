#include "server/vmc/avatar.hpp"

#include <algorithm>

#include "core/humanoid/bone_names.hpp"
#include "core/retarget/shape/t_pose.hpp"

namespace sinew::server {
namespace {

bool is_sent_by_vmc(const Character& character, JointIndex joint) {
  return std::ranges::any_of(character.bones, [&](const auto& bone) {
    return bone.second == joint && humanoid_bone(bone.first) != nullptr;
  });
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
    links_.push_back(link_of(character, joint, own_axes));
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

Avatar::Link Avatar::link_of(const Character& character, JointIndex joint, bool own_axes) const {
  const JointIndex parent = skeleton_[joint].parent;
  Link link{joint, parent};
  if (parent == kNoJoint) return link;
  while (link.ancestor != kNoJoint && !is_sent_by_vmc(character, link.ancestor)) {
    link.ancestor = skeleton_[link.ancestor].parent;
  }
  if (own_axes && !character.own_scales.empty()) link.parent_scale = character.own_scales[parent];
  // As the receiver's model rests: in the file's own axes, or else in a T-pose with the world's.
  const auto at_rest = [&](JointIndex j) {
    return own_axes ? Placement{axes_[j], skeleton_.rest_position(j)}
                    : Placement{Mat3::Identity(), t_pose_[j].position};
  };
  const Placement node = at_rest(parent);
  if (link.ancestor == kNoJoint) {
    link.ancestor_from_parent = {
        node.rotation, skeleton_.rest_position(parent) - character.lift_m * Vec3::UnitY()};
  } else {
    const Placement ancestor = at_rest(link.ancestor);
    link.ancestor_from_parent = {ancestor.rotation.transpose() * node.rotation,
                                 ancestor.to_local(node.position)};
  }
  return link;
}

std::span<const Avatar::Bone> Avatar::bones_in(const Pose& pose) {
  forward_kinematics(skeleton_, pose, world_);
  for (JointIndex j = 0; j < world_.size(); ++j) world_[j].rotation *= axes_[j];
  for (std::size_t i = 0; i < links_.size(); ++i) {
    const Link& link = links_[i];
    const Placement& own = world_[link.joint];
    const Placement ancestor = link.ancestor == kNoJoint ? Placement() : world_[link.ancestor];
    const Placement parent{ancestor.rotation * link.ancestor_from_parent.rotation,
                           ancestor * link.ancestor_from_parent.position};
    bones_[i].parent_from_bone = {Quat(parent.rotation.transpose() * own.rotation),
                                  parent.to_local(own.position) / link.parent_scale};
  }
  return bones_;
}

void Avatar::bend_finger(std::string_view name, const Quat& rotation, Pose& pose) const {
  const auto finger = fingers_.find(name);
  if (finger == fingers_.end()) return;
  const JointIndex joint = finger->second;
  pose.rotations[joint] = Quat(t_pose_[skeleton_[joint].parent].rotation).conjugate() * rotation *
                          Quat(t_pose_[joint].rotation);
}

}  // namespace sinew::server
