#include "core/body/slides.hpp"

#include <algorithm>
#include <set>

namespace sinew::inline core {

std::vector<JointIndex> sliding_joints(const Motion& motion) {
  std::set<JointIndex> joints;
  for (const PoseFrame& frame : motion.frames) {
    for (const Shift& shift : frame.pose.shifts) {
      if (!shift.by.isZero(0)) joints.insert(shift.joint);
    }
  }
  return {joints.begin(), joints.end()};
}

Vec3 place_on_parent(const Skeleton& skeleton, const Pose& pose, JointIndex joint) {
  const auto shift = std::ranges::lower_bound(pose.shifts, joint, {}, &Shift::joint);
  const bool slides = shift != pose.shifts.end() && shift->joint == joint;
  return skeleton[joint].offset + (slides ? shift->by : Vec3::Zero());
}

Motion under_one_root(std::vector<Motion> motions) {
  if (motions.size() == 1) return std::move(motions[0]);
  Motion all{.rate = motions.at(0).rate};
  all.skeleton.joints.push_back({.name = "Scene"});
  for (const PoseFrame& frame : motions[0].frames)
    all.frames.push_back({frame.stamp, rest_pose(all.skeleton)});
  for (Motion& motion : motions) {
    const JointIndex first = all.skeleton.size();
    for (Joint joint : motion.skeleton.joints) {
      joint.parent = joint.parent == kNoJoint ? 0 : first + joint.parent;
      all.skeleton.joints.push_back(std::move(joint));
    }
    for (std::size_t f = 0; f < all.frames.size(); ++f) {
      const Pose own = std::move(motion.frames[f].pose);
      Pose& pose = all.frames[f].pose;
      pose.rotations.insert(pose.rotations.end(), own.rotations.begin(), own.rotations.end());
      pose.shifts.push_back({first, own.root_position - motion.skeleton[0].offset});
      for (const Shift& shift : own.shifts) pose.shifts.push_back({first + shift.joint, shift.by});
    }
  }
  return all;
}

}  // namespace sinew::inline core
