#pragma once

#include <span>
#include <vector>

#include "core/body/motion.hpp"
#include "core/fingers/hand_model.hpp"

namespace sinew::inline core {

// Poses one hand's fingers from frame to frame, once the body is posed.
class FingerSolver {
 public:
  FingerSolver(HandModel hand, double rate);

  // `world` has the body's joints, and `markers` all of the actor's. It writes the fingers' share
  // of the frame, and does not allocate.
  void solve(const std::vector<Placement>& world, std::span<const Sample> markers,
             PoseFrame& frame);

 private:
  HandModel hand_;
  HandSolveOptions options_;
  HandModel::Angles angles_;
  std::vector<Sample> seen_;
  // What a frame usually costs, to notice a false minimum by.
  double usual_cost_ = 0;
};

}  // namespace sinew::inline core
