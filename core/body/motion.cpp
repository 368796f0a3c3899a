#include "core/body/motion.hpp"

namespace sinew::inline core {

std::vector<FrameRange> runs_between_cuts(const Motion& motion) {
  std::vector<FrameRange> runs;
  for (std::size_t f = 0; f < motion.frames.size(); ++f) {
    if (f == 0 || motion.frames[f].stamp.cut) runs.push_back({f, f});
    ++runs.back().end;
  }
  return runs;
}

MarkerTake joint_paths(const Motion& motion) {
  const Skeleton& skeleton = motion.skeleton;
  MarkerTake take;
  take.rate = motion.rate;
  take.start = motion.start;
  take.frame_count = motion.frames.size();
  for (const Joint& joint : skeleton.joints) {
    take.names.push_back(joint.name);
    if (joint.tip) take.names.push_back(joint.name + "_End");
  }
  take.samples.reserve(take.frame_count * take.names.size());
  std::vector<Placement> world;
  for (const PoseFrame& frame : motion.frames) {
    forward_kinematics(skeleton, frame.pose, world);
    for (JointIndex j = 0; j < skeleton.size(); ++j) {
      take.samples.emplace_back(world[j].position);
      if (const auto& tip = skeleton[j].tip) take.samples.emplace_back(world[j] * *tip);
    }
  }
  return take;
}

}  // namespace sinew::inline core
