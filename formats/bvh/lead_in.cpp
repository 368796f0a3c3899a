#include "formats/bvh/lead_in.hpp"

#include <algorithm>

#include "formats/bvh/bvh.hpp"

namespace sinew::formats {
namespace {

constexpr double kLongestSmearS = 0.07;
constexpr std::size_t kComparedFrames = 10;
// A leap takes a joint this share of the body's size. It starts at this many sizes a second, and
// this many times as fast as any joint goes in the frames after it.
constexpr double kLeapShare = 0.15;
constexpr double kLeapSizesPerS = 5;
constexpr double kLeapRatio = 4;

// By the rotations alone, since a body's travel is no part of its pose.
std::vector<Placement> posed_in_place(const Motion& motion, std::size_t frame) {
  return forward_kinematics(motion.skeleton, {Vec3::Zero(), motion.frames[frame].pose.rotations});
}

double farthest_joint_move(const Motion& motion, std::size_t from, std::size_t to) {
  const std::vector<Placement> before = posed_in_place(motion, from);
  const std::vector<Placement> after = posed_in_place(motion, to);
  double farthest = 0;
  for (JointIndex j = 0; j < before.size(); ++j)
    farthest = std::max(farthest, (after[j].position - before[j].position).norm());
  return farthest;
}

// Measured from the second joint, since the first may be a mark on the floor far from the body.
double posed_size(const Motion& motion) {
  const std::vector<Placement> joints = posed_in_place(motion, 0);
  double size = 0;
  for (JointIndex j = 2; j < joints.size(); ++j)
    size = std::max(size, 2 * (joints[j].position - joints[1].position).norm());
  return size;
}

}  // namespace

std::size_t added_first_frames(const Motion& motion) {
  const std::size_t count = motion.frames.size();
  if (motion.skeleton.size() < kFewestBodyJoints || count < 3) return 0;
  const auto most = std::clamp<std::size_t>(kLongestSmearS * motion.rate, 1, count - 2);
  std::vector<double> steps;
  for (std::size_t f = 1; f < std::min(count, most + 1 + kComparedFrames); ++f)
    steps.push_back(farthest_joint_move(motion, f - 1, f));
  const double size = posed_size(motion);
  if (steps[0] * motion.rate <= kLeapSizesPerS * size) return 0;
  std::size_t added = 1;
  if (steps[0] <= kLeapRatio * std::ranges::max(std::span(steps).subspan(1))) {
    const double too_fast = kLeapRatio * std::ranges::max(std::span(steps).subspan(most));
    if (steps[0] <= too_fast) return 0;
    added = most;
    while (steps[added - 1] <= too_fast) --added;
  }
  return farthest_joint_move(motion, 0, added) > kLeapShare * size ? added : 0;
}

}  // namespace sinew::formats
