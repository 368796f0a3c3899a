#include "core/ik/two_bone_ik.hpp"

#include <algorithm>
#include <cmath>

#include "core/math/rotation.hpp"

namespace sinew::inline core {
namespace {

Mat3 frame_of(const Vec3& along, const Vec3& hinge) {
  Mat3 frame;
  frame << along, hinge, along.cross(hinge);
  return frame;
}

}  // namespace

TwoBoneAngles two_bone_angles(double first_length, double second_length, double distance) {
  const double cosine = (square(distance) - square(first_length) - square(second_length)) /
                        (2 * first_length * second_length);
  const double bend = std::acos(std::clamp(cosine, -1.0, 1.0));
  return {std::atan2(second_length * std::sin(bend), first_length + second_length * std::cos(bend)),
          bend};
}

Vec3 flexion_axis(const Joint& hinge) {
  return log_rotation(hinge.limits.at(0, 0, 0)).normalized();
}

void reach(const Skeleton& skeleton, JointIndex upper, const Vec3& world_target,
           const Vec3& world_bend_direction, Pose& pose) {
  const JointIndex middle = skeleton.next_joint(upper).value();
  const Vec3 first = skeleton.bone(upper);
  const Rigid3 parent_from_world =
      world_from_joint(skeleton, pose, skeleton[upper].parent).inverse();
  const Vec3 span = parent_from_world * world_target - skeleton[upper].offset;
  const auto [lift, bend] =
      two_bone_angles(first.norm(), skeleton.bone(middle).norm(), span.norm());

  const Vec3 flexion = flexion_axis(skeleton[middle]);
  const Vec3 aim = span.norm() > 1e-9 ? span.normalized() : first.normalized();
  Vec3 hinge = (parent_from_world.rotation * world_bend_direction).cross(aim);
  hinge = hinge.norm() > 1e-9 ? hinge.normalized() : aim.unitOrthogonal();

  const Mat3 parent_from_upper = frame_of(about(hinge, -lift) * aim, hinge) *
                                 frame_of(first.normalized(), flexion).transpose();
  pose.rotations[upper] = Quat(parent_from_upper).normalized();
  pose.rotations[middle] = about(flexion, bend);
}

}  // namespace sinew::inline core
