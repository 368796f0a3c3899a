#include "core/body/motion_axes.hpp"

#include "core/math/statistics.hpp"

namespace sinew::inline core {
namespace {

void transform_lengths(Motion& motion, const Mat3& new_from_old) {
  for (Joint& joint : motion.skeleton.joints) {
    joint.offset = new_from_old * joint.offset;
    if (joint.tip) joint.tip = new_from_old * *joint.tip;
  }
  for (PoseFrame& frame : motion.frames) {
    frame.pose.root_position = new_from_old * frame.pose.root_position;
    for (Shift& shift : frame.pose.shifts) shift.by = new_from_old * shift.by;
  }
}

}  // namespace

void scale_motion(Motion& motion, double factor) {
  transform_lengths(motion, factor * Mat3::Identity());
}

void rotate_motion(Motion& motion, const Quat& new_from_old) {
  transform_lengths(motion, new_from_old.toRotationMatrix());
  for (PoseFrame& frame : motion.frames) {
    for (Quat& rotation : frame.pose.rotations) rotation.vec() = new_from_old * rotation.vec();
  }
}

MarkerTake sampled_joints(const Motion& motion) {
  Motion sample{motion.skeleton, motion.rate, {}};
  for (const std::size_t frame : spaced_indices(motion.frames.size(), 100)) {
    sample.frames.push_back(motion.frames[frame]);
  }
  return joint_paths(sample);
}

}  // namespace sinew::inline core
