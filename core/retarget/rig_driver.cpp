#include "core/retarget/rig_driver.hpp"

#include <algorithm>
#include <stdexcept>

#include "core/math/rotation.hpp"
#include "core/retarget/rotations.hpp"

namespace sinew::inline core {
namespace {

// Lays the rig's bones that start at one joint along the source's, as far as they agree.
Quat fork_rotation(const Skeleton& source, JointIndex fork, const Skeleton& rig, JointIndex own) {
  std::vector<Vec3> from;
  std::vector<Vec3> to;
  // Both ways, so that the fit is about the joint.
  const auto add = [&](const Vec3& of_rig, const Vec3& of_source) {
    from.insert(from.end(), {of_rig, -of_rig});
    to.insert(to.end(), {of_source, -of_source});
  };
  for (const Joint& child : source.joints) {
    if (const auto same = child.parent == fork ? rig.find(child.name) : std::nullopt)
      add(rig.rest_position(*same) - rig.rest_position(own), child.offset);
  }
  // Bones in one line leave the roll open.
  const Mat3 axes = 0.1 * source.bone(fork).norm() * Mat3::Identity();
  for (const auto& axis : axes.colwise()) add(axis, axis);
  return fit_rigid(from, to).rotation;
}

}  // namespace

RigDriver::RigDriver(const Skeleton& source, const Skeleton& rig)
    : source_(source),
      rig_(rig),
      from_(rig.size(), kNoJoint),
      source_from_rig_(rig.size(), Quat::Identity()),
      drives_(rig.size(), Drive::kRides),
      shown_(rig.size()) {
  double length = 0;
  double source_length = 0;
  std::size_t shared = 0;
  for (JointIndex j = 0; j < source.size(); ++j) {
    const std::optional<JointIndex> own = rig.find(source[j].name);
    if (!own) continue;
    ++shared;
    from_[*own] = j;
    drives_[*own] = j == 0 ? Drive::kMoves : Drive::kRotates;
    const std::optional<JointIndex> next = source.next_joint(j);
    const std::optional<JointIndex> own_next = next ? rig.find(source[*next].name) : std::nullopt;
    if (!own_next) continue;
    const Vec3 bone = rig.rest_position(*own_next) - rig.rest_position(*own);
    length += bone.norm();
    source_length += source.bone(j).norm();
    source_from_rig_[*own] = std::ranges::count(source.joints, j, &Joint::parent) == 1
                                 ? shortest_arc(bone, source.bone(j))
                                 : fork_rotation(source, j, rig, *own);
  }
  if (!rig.find(source[0].name) || 2 * shared < source.size() || source_length == 0) {
    throw std::invalid_argument(
        "the rig has only " + std::to_string(shared) + " of the " + std::to_string(source.size()) +
        " joints that were solved; one that is no humanoid needs their names, " + source[0].name +
        " among them");
  }
  scale_ = length / source_length;
}

void RigDriver::drive(const Pose& pose, Pose& driven) {
  place_joints(source_, pose, performed_);
  for (JointIndex j = 0; j < rig_.size(); ++j) {
    if (from_[j] == kNoJoint) continue;
    const Rigid3& joint = performed_[from_[j]];
    shown_[j] = {joint.rotation * source_from_rig_[j], scale_ * joint.translation};
  }
  drive_joints(rig_, drives_, shown_, driven);
}

}  // namespace sinew::inline core
