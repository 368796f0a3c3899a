#include "core/fingers/finger_solver.hpp"

#include <algorithm>

namespace sinew::inline core {
namespace {

// How fast the angles of a hidden finger come into doubt, in rad^2 a second.
constexpr double kFingerWander = 0.3;
// A frame that costs this much more than usual is solved again from an easy hand.
constexpr double kFingerFalseMinimum = 10;
constexpr float kHiddenFingerConfidence = 0.3F;

}  // namespace

FingerSolver::FingerSolver(HandModel hand, double rate)
    : hand_(std::move(hand)),
      options_{.hold = rate / kFingerWander},
      angles_(hand_.usual_angles()),
      seen_(hand_.markers.size()) {}

void FingerSolver::solve(const std::vector<Placement>& world, std::span<const Sample> markers,
                         PoseFrame& frame) {
  const float support = frame.tracked ? frame.confidence[hand_.hand] : 0;
  for (const HandModel::Bone& bone : hand_.bones) frame.confidence[bone.joint] = support;
  for (std::size_t m = 0; m < seen_.size(); ++m) {
    // Without the hand's own markers, its frame is only a guess.
    const Sample& marker = markers[hand_.markers[m].index];
    seen_[m] = marker && support > 0 ? Sample(world[hand_.hand].to_local(*marker)) : std::nullopt;
    if (!marker)
      frame.confidence[hand_.bones[hand_.markers[m].bone].joint] =
          kHiddenFingerConfidence * support;
  }
  double cost = hand_.solve(seen_, angles_, options_);
  if (frame.stamp.cut || cost > usual_cost_ + kFingerFalseMinimum) {
    HandModel::Angles fresh = hand_.usual_angles();
    hand_.solve(seen_, fresh, {.max_steps = 3, .sigma_m = 3 * options_.sigma_m, .loss_scale = 10});
    const double other = hand_.solve(seen_, fresh, {.max_steps = 5});
    if (frame.stamp.cut || other < cost - 1) std::tie(cost, angles_) = std::tie(other, fresh);
    usual_cost_ = cost;
  }
  usual_cost_ += 0.05 * (cost - usual_cost_);
  hand_.apply(angles_, frame.pose);
}

}  // namespace sinew::inline core
