#include "core/smooth/motion_filter.hpp"

#include "core/curves/resample.hpp"

namespace sinew::inline core {
namespace {

// About how far the body's fastest part goes.
double pose_step_m(const Pose& from, const Pose& to) {
  constexpr double kLimbM = 0.3;
  double alike = 1;
  for (JointIndex j = 0; j < from.rotations.size(); ++j)
    alike = std::min(alike, std::abs(from.rotations[j].dot(to.rotations[j])));
  double step = (to.root_position - from.root_position).norm();
  for (std::size_t i = 0; i < std::min(from.shifts.size(), to.shifts.size()); ++i) {
    if (from.shifts[i].joint == to.shifts[i].joint)
      step = std::max(step, (to.shifts[i].by - from.shifts[i].by).norm());
  }
  return std::max(step, kLimbM * 2 * std::acos(alike));
}

}  // namespace

MotionFilter::MotionFilter(const Motion& motion) : motion_(motion) {
  std::vector<double> steps;
  for (std::size_t f = 1; f < motion.frames.size(); ++f)
    steps.push_back(pose_step_m(motion.frames[f - 1].pose, motion.frames[f].pose));
  runs_ = continuous_runs(steps);
}

Pose MotionFilter::pose_at(double frame, double stride) const {
  frame = std::clamp(frame, 0.0, static_cast<double>(motion_.frames.size() - 1));
  const std::size_t nearest = std::lround(frame);
  const FrameRange& run = run_with(runs_, nearest);
  const FilterTaps taps =
      anti_alias_taps(std::clamp<double>(frame, run.begin, run.end - 1), stride, run);
  Pose pose{Vec3::Zero(), motion_.frames[nearest].pose.rotations};
  const std::size_t joints = pose.rotations.size();
  std::vector<Eigen::Vector4d> sums(joints, Eigen::Vector4d::Zero());
  std::vector<Eigen::Vector4d> previous = sums;
  std::vector<std::optional<Vec3>> shifts(joints);
  for (std::size_t i = 0; i < taps.weights.size(); ++i) {
    const Pose& each = motion_.frames[taps.first + i].pose;
    const double weight = taps.weights[i];
    pose.root_position += weight * each.root_position;
    for (JointIndex j = 0; j < joints; ++j) {
      // Each takes the sign of the one before it, so that a spin stays one smooth curve.
      const Eigen::Vector4d& rotation = each.rotations[j].coeffs();
      previous[j] = (previous[j].dot(rotation) < 0 ? -1.0 : 1.0) * rotation;
      sums[j] += weight * previous[j];
    }
    for (const Shift& shift : each.shifts)
      shifts[shift.joint] = Vec3(shifts[shift.joint].value_or(Vec3::Zero()) + weight * shift.by);
  }
  for (JointIndex j = 0; j < joints; ++j) {
    // A spin that is itself too fast for the rate has no mean.
    if (sums[j].norm() > 0.1) {
      const double sign = sums[j].dot(pose.rotations[j].coeffs()) < 0 ? -1 : 1;
      pose.rotations[j].coeffs() = sign * sums[j].normalized();
    }
    if (shifts[j]) pose.shifts.push_back({j, *shifts[j]});
  }
  return pose;
}

void filter_for_rate(Motion& motion, double rate) {
  const double stride = motion.rate / rate;
  if (!lowers_rate(stride)) return;
  const MotionFilter filter(motion);
  std::vector<Pose> poses;
  poses.reserve(motion.frames.size());
  for (std::size_t f = 0; f < motion.frames.size(); ++f)
    poses.push_back(filter.pose_at(static_cast<double>(f), stride));
  for (std::size_t f = 0; f < poses.size(); ++f) motion.frames[f].pose = std::move(poses[f]);
}

}  // namespace sinew::inline core
