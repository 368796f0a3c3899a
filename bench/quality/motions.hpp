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

inline double degrees_between(const Vec3& a, const Vec3& b) {
  return degrees(std::atan2(a.cross(b).norm(), a.dot(b)));
}

}  // namespace sinew
