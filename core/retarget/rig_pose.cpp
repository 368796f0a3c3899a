#include "core/retarget/rig_pose.hpp"

#include <algorithm>

namespace sinew::inline core {

std::vector<Drive> drives_of(const Skeleton& skeleton, const Anatomy& anatomy) {
  const auto is_twist = [&](JointIndex joint) {
    return std::ranges::any_of(anatomy.sides, [&](const Anatomy::Side& side) {
      return std::ranges::count(side.twists, joint, &Anatomy::Twist::joint) > 0;
    });
  };
  std::vector<Drive> drives(skeleton.size(), Drive::kRides);
  for (const JointIndex joint : anatomy.order) {
    JointIndex carrier = skeleton[joint].parent;
    while (carrier != kNoJoint && (!anatomy.has(carrier) || is_twist(carrier)))
      carrier = skeleton[carrier].parent;
    const bool in_place = carrier != kNoJoint && carrier == anatomy.leader[joint];
    drives[joint] = in_place ? Drive::kRotates : Drive::kMoves;
  }
  return drives;
}

[[gnu::flatten]] void drive_joints(const Skeleton& skeleton, std::span<const Drive> drives,
                                   std::span<Rigid3> world_from_joint, Pose& pose) {
  if (drives[0] != Drive::kRides) pose.rotations[0] = world_from_joint[0].rotation;
  if (drives[0] == Drive::kMoves) pose.root_position = world_from_joint[0].translation;
  world_from_joint[0] = {pose.rotations[0], pose.root_position};
  pose.shifts.clear();
  for (JointIndex j = 1; j < skeleton.size(); ++j) {
    const Rigid3& parent = world_from_joint[skeleton[j].parent];
    Rigid3& joint = world_from_joint[j];
    if (drives[j] == Drive::kRides) {
      joint.rotation = parent.rotation * pose.rotations[j];
    } else {
      pose.rotations[j] = (parent.rotation.conjugate() * joint.rotation).normalized();
    }
    if (drives[j] == Drive::kMoves) {
      pose.shifts.push_back({j, parent.inverse() * joint.translation - skeleton[j].offset});
    } else {
      joint.translation = parent * skeleton[j].offset;
    }
  }
}

}  // namespace sinew::inline core
