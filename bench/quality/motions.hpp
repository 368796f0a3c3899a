#pragma once

#include <vector>

#include "core/body/motion.hpp"
#include "tests/support/namespaces.hpp"

namespace sinew {

// For each frame, each joint.
using JointPaths = std::vector<std::vector<Placement>>;

inline JointPaths paths_of(const Motion& motion) {
  JointPaths paths;
  for (const PoseFrame& frame : motion.frames)
    paths.push_back(forward_kinematics(motion.skeleton, frame.pose));
  return paths;
}

}  // namespace sinew
