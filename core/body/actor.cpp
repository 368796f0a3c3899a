#include "core/body/actor.hpp"

#include <algorithm>

#include "core/body/skeleton_template.hpp"

namespace sinew::inline core {

void free_marked_joints(Actor& actor) {
  std::vector<Joint>& joints = actor.skeleton.joints;
  const SkeletonTemplate& usual = template_of(actor.skeleton);
  std::vector<bool> marked(joints.size());
  for (const WornMarker& marker : actor.markers) {
    for (JointIndex j = marker.bone; j != kNoJoint; j = joints[j].parent) marked[j] = true;
  }
  for (JointIndex j = 1; j < joints.size(); ++j) {
    const Segment& segment = usual.segments[j];
    const JointKind own =
        segment.role == SegmentRole::kToes ? JointKind::kHinge : usual.joints[j].kind;
    joints[j].kind = marked[j] || segment.role == SegmentRole::kFinger ? own : JointKind::kFixed;
    joints[j].held = actor.seated ? segment.seated : segment.standing;
  }
}

std::vector<JointIndex> unmeasured_joints(const Actor& actor) {
  const Skeleton& skeleton = actor.skeleton;
  const auto is_held = [&](JointIndex j) { return skeleton[j].kind == JointKind::kFixed; };
  std::vector<JointIndex> joints;
  for (JointIndex j = 1; j < skeleton.size(); ++j) {
    const JointIndex parent = skeleton[j].parent;
    if (is_held(j) && role_of(skeleton, j) != SegmentRole::kToes &&
        role_of(skeleton, j) != SegmentRole::kClavicle &&
        (!is_held(parent) || part_of(skeleton, parent) != part_of(skeleton, j)))
      joints.push_back(j);
  }
  return joints;
}

Actor body_of(const Actor& actor) {
  Actor body{actor.name, without_fingers(actor.skeleton), actor.markers, actor.seated};
  std::erase_if(body.markers,
                [&](const WornMarker& marker) { return marker.bone >= body.skeleton.size(); });
  return body;
}

void add_joints(Actor& actor, const OptionalJoints& option) {
  Skeleton grown = with_joints(actor.skeleton, option);
  for (WornMarker& marker : actor.markers)
    marker.bone = grown.index_of(actor.skeleton[marker.bone].name);
  actor.skeleton = std::move(grown);
}

void put_finger_markers_last(Actor& actor) {
  std::ranges::stable_partition(actor.markers, [&](const WornMarker& marker) {
    return role_of(actor.skeleton, marker.bone) != SegmentRole::kFinger;
  });
}

std::vector<Vec3> marker_positions(const Actor& actor, const Pose& pose) {
  const std::vector<Placement> world = forward_kinematics(actor.skeleton, pose);
  std::vector<Vec3> positions;
  positions.reserve(actor.markers.size());
  for (const WornMarker& marker : actor.markers) {
    positions.push_back(marker_position(actor.skeleton, marker, pose, world));
  }
  return positions;
}

}  // namespace sinew::inline core
