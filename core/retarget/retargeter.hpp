#pragma once

#include <optional>
#include <vector>

#include "core/solve/foot_planter.hpp"

namespace sinew {

// The retarget stage: an actor's pose on a figure of other proportions. Rotations carry over by
// bone name, travel is scaled to the legs, and the figure's own feet are planted.
class Retargeter {
 public:
  Retargeter(const Skeleton& source, const Skeleton& target, double rate);

  // The result is valid until the next call.
  const PoseFrame& retarget(const PoseFrame& frame);

 private:
  struct Body {
    explicit Body(const Skeleton& figure);

    Skeleton skeleton;
    std::array<Leg, 2> legs;
    // In the root's frame.
    Vec3 between_hips;
    double leg_length;
    double ankle_height;
  };

  Rigid3 foot_goal(const Pose& pose, std::size_t side) const;

  Body source_, target_;
  double scale_;
  std::vector<std::optional<JointIndex>> source_of_;
  FootPlanter planter_;
  PoseFrame out_;
};

}  // namespace sinew
