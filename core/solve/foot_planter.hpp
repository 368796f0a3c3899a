#pragma once

#include <array>
#include <vector>

#include "core/solve/foot_lock.hpp"
#include "core/solve/tree_solver.hpp"

namespace sinew {

// The last stage of any pose: puts the feet where their contacts say that they are.
//
// It solves both legs and the root together, within limits. So a leg that is all but straight
// lets the pelvis give a little, where a closed-form solve would snap the knee.
class FootPlanter {
 public:
  FootPlanter(const Skeleton& figure, double rate);

  // Live: locks the feet that `frame` says are held.
  void plant(PoseFrame& frame);

  // Moves the feet to these places with the least change to the pose.
  void place(PoseFrame& frame, const std::array<Rigid3, 2>& world_from_feet);

 private:
  void bend_toes(PoseFrame& frame, std::size_t side, const Quat& world_from_foot);

  Skeleton figure_;
  std::array<Leg, 2> legs_;
  std::array<FootLock, 2> locks_;
  bool started_ = false;
  // How much of the way to flat on the ground each foot's toes are bent, and its step per frame.
  std::array<double, 2> toes_pressed_{};
  double toe_step_;

  // The root and the legs alone, and which joint of the figure each of those is.
  std::vector<JointIndex> joints_;
  TreeSolver tree_;
  Pose legs_pose_;
};

// Offline: plants the feet of a whole motion.
void plant_feet(Motion& motion);

}  // namespace sinew
