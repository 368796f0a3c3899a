#pragma once

#include <array>
#include <functional>
#include <vector>

#include "core/contact/foot_lock.hpp"
#include "core/ik/terms.hpp"

namespace sinew::inline core {

// The last stage of any pose: puts the feet where their contacts say that they are.
//
// It solves all legs and the root together, within limits. So a leg that is all but straight
// lets the pelvis give a little, where a closed-form solve would snap the knee.
class FootPlanter {
 public:
  FootPlanter(const Skeleton& skeleton, double rate);

  // Live: locks the feet that `frame` says are held.
  void plant(PoseFrame& frame);

  // Moves the feet to these places with the least change to the pose.
  void place(PoseFrame& frame, std::span<const Rigid3> world_from_feet);

 private:
  void bend_toes(PoseFrame& frame, std::size_t foot, const Quat& world_from_foot);

  Skeleton skeleton_;
  std::vector<Leg> legs_;
  std::vector<FootLock> locks_;
  bool started_ = false;
  // How much of the way to flat on the ground each foot's toes are bent, and its step per frame.
  std::array<double, kMostFeet> toes_pressed_{};
  double toe_step_;

  // The legs and the joints above them, and which joint of the body each of those is.
  std::vector<JointIndex> joints_;
  TreeSolver tree_;
  Pose legs_pose_;
  // By those joints: the rotations that were given, and what it costs to disturb each.
  std::vector<Quat> given_;
  std::vector<double> weights_;
  // One for each foot, and then the root's.
  std::vector<PlacementTerm> places_;
};

// Offline: plants the feet of a whole motion.
void plant_feet(Motion& motion);
// The same, at the places that `path_of` gives for each foot.
void place_feet(Motion& motion,
                const std::function<std::vector<Rigid3>(std::size_t foot)>& path_of);

}  // namespace sinew::inline core
