#pragma once

#include <vector>

#include "core/body/character.hpp"
#include "core/body/motion.hpp"
#include "core/retarget/rig_pose.hpp"

namespace sinew::inline core {

// Puts a pose on a rig that is no humanoid, joint by joint as they share names. Each bone points as
// the source's does, and the travel is scaled to the rig.
class RigDriver {
 public:
  // Throws std::invalid_argument if the rig lacks the source's root, or most of its joints.
  RigDriver(const Skeleton& source, const Skeleton& rig);

  // `driven` is a pose of the rig. Does not allocate after the first call.
  void drive(const Pose& pose, Pose& driven);
  double scale() const { return scale_; }

 private:
  Skeleton source_, rig_;
  double scale_ = 1;
  // By the rig's joint: the source's, and what takes the rig's bone at rest to the source's.
  std::vector<JointIndex> from_;
  std::vector<Quat> source_from_rig_;
  std::vector<Drive> drives_;
  std::vector<Rigid3> performed_, shown_;
};

}  // namespace sinew::inline core
