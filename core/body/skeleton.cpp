#include "core/body/skeleton.hpp"

#include <algorithm>
#include <stdexcept>

#include "core/math/vectorised.hpp"

namespace sinew::inline core {

std::optional<JointIndex> Skeleton::find(std::string_view name) const {
  for (JointIndex j = 0; j < size(); ++j) {
    if (joints[j].name == name) return j;
  }
  return std::nullopt;
}

JointIndex Skeleton::index_of(std::string_view name) const {
  if (const auto joint = find(name)) return *joint;
  throw std::invalid_argument("the skeleton has no bone named " + std::string(name));
}

bool Skeleton::is_below(JointIndex joint, JointIndex ancestor) const {
  while (joint != kNoJoint && joint != ancestor) joint = joints[joint].parent;
  return joint == ancestor;
}

std::optional<JointIndex> Skeleton::next_joint(JointIndex joint) const {
  for (JointIndex j = joint + 1; j < size(); ++j) {
    if (joints[j].parent == joint) return j;
  }
  return std::nullopt;
}

Vec3 Skeleton::bone(JointIndex joint) const {
  const auto next = next_joint(joint);
  return next ? joints[*next].offset : joints[joint].tip.value_or(Vec3::Zero());
}

Vec3 Skeleton::rest_position(JointIndex joint) const {
  Vec3 position = Vec3::Zero();
  for (; joint != kNoJoint; joint = joints[joint].parent) position += joints[joint].offset;
  return position;
}

Skeleton sub_skeleton(const Skeleton& skeleton, const std::vector<JointIndex>& joints) {
  Skeleton part;
  for (const JointIndex j : joints) {
    JointIndex& parent = part.joints.emplace_back(skeleton[j]).parent;
    parent = j == joints.front() ? kNoJoint : std::ranges::find(joints, parent) - joints.begin();
  }
  return part;
}

std::string sided(std::size_t side, std::string_view part) {
  return std::string(kSides.at(side)).append(part);
}

std::string twin_name(std::string_view name) {
  for (std::size_t side = 0; side < 2; ++side) {
    if (name.starts_with(kSides[side])) return sided(1 - side, name.substr(kSides[side].size()));
  }
  return std::string(name);
}

Pose rest_pose(const Skeleton& skeleton) {
  return {skeleton[0].offset, std::vector<Quat>(skeleton.size(), Quat::Identity())};
}

[[gnu::flatten]] void forward_kinematics(const Skeleton& skeleton, const Pose& pose,
                                         std::vector<Placement>& world_from_joint) {
  world_from_joint.resize(skeleton.size());
  world_from_joint[0] = {pose.rotations[0].toRotationMatrix(), pose.root_position};
  auto shift = pose.shifts.begin();
  for (JointIndex j = 1; j < skeleton.size(); ++j) {
    const Placement& parent = world_from_joint[skeleton[j].parent];
    world_from_joint[j].rotation.noalias() = parent.rotation * pose.rotations[j].toRotationMatrix();
    world_from_joint[j].position = parent * skeleton[j].offset;
    if (shift != pose.shifts.end() && shift->joint == j) {
      world_from_joint[j].position += parent.rotation * (shift++)->by;
    }
  }
}

std::vector<Placement> forward_kinematics(const Skeleton& skeleton, const Pose& pose) {
  std::vector<Placement> placements;
  forward_kinematics(skeleton, pose, placements);
  return placements;
}

[[gnu::flatten]] void place_joints(const Skeleton& skeleton, const Pose& pose,
                                   std::vector<Rigid3>& world_from_joint) {
  world_from_joint.resize(skeleton.size());
  world_from_joint[0] = {pose.rotations[0], pose.root_position};
  auto shift = pose.shifts.begin();
  for (JointIndex j = 1; j < skeleton.size(); ++j) {
    Rigid3 local{pose.rotations[j], skeleton[j].offset};
    if (shift != pose.shifts.end() && shift->joint == j) local.translation += (shift++)->by;
    world_from_joint[j] = world_from_joint[skeleton[j].parent] * local;
  }
}

Rigid3 world_from_joint(const Skeleton& skeleton, const Pose& pose, JointIndex joint) {
  return vectorised([&] {
    Rigid3 above_from_joint;
    for (; joint != 0; joint = skeleton[joint].parent) {
      Vec3 offset = skeleton[joint].offset;
      for (const Shift& shift : pose.shifts) {
        if (shift.joint == joint) offset += shift.by;
      }
      above_from_joint = Rigid3{pose.rotations[joint], offset} * above_from_joint;
    }
    return Rigid3{pose.rotations[0], pose.root_position} * above_from_joint;
  });
}

}  // namespace sinew::inline core
