#include "core/solve/pose_solver.hpp"

#include <algorithm>
#include <cmath>

#include "core/solve/contacts.hpp"

namespace sinew {
namespace {

// A joint that nothing holds coasts for about this long.
constexpr double kCoastSeconds = 0.05;
// After a longer hole in the frames, the last pose is no guide.
constexpr double kLongestHoleSeconds = 0.25;
// A part that fits worse than this may be caught in a false minimum, so the body is sought afresh,
// though no more often than this.
constexpr double kSuspectResidual = 0.025;
constexpr double kSearchEverySeconds = 0.2;

}  // namespace

PoseSolver::PoseSolver(const Actor& actor, double rate)
    : rate_(rate),
      momentum_(std::exp(-1 / (kCoastSeconds * rate))),
      ik_(actor),
      bridge_(actor, rate),
      sensor_(actor, rate),
      previous_(rest_pose(actor.skeleton)) {
  out_.pose = previous_;
  out_.confidence.resize(actor.skeleton.size());
}

void PoseSolver::start(const MarkerFrame& frame) {
  ik_.solve_cold(frame.markers, out_.pose);
  previous_ = out_.pose;
  bridge_.reset(frame.markers);
  sensor_.reset();
  out_.feet = {};
  out_.stamp.cut = found_ = true;
}

void PoseSolver::predict(std::int64_t elapsed) {
  const double ahead =
      momentum_ * std::min(3.0, static_cast<double>(elapsed) / static_cast<double>(last_elapsed_));
  Pose& pose = out_.pose;
  const Vec3 position = pose.root_position;
  pose.root_position += ahead * (position - previous_.root_position);
  previous_.root_position = position;
  for (JointIndex j = 0; j < pose.rotations.size(); ++j) {
    const Quat now = pose.rotations[j];
    if (!ik_.at_limit(j)) {
      const double sign = std::copysign(1.0, now.dot(previous_.rotations[j]));
      pose.rotations[j].coeffs() += ahead * (now.coeffs() - sign * previous_.rotations[j].coeffs());
      pose.rotations[j].normalize();
    }
    previous_.rotations[j] = now;
  }
}

void PoseSolver::follow(const MarkerFrame& frame, std::int64_t elapsed) {
  predict(elapsed);
  bridge_.bridge(frame.markers, out_.pose);
  const IkSummary followed = ik_.refine(bridge_.targets(), out_.pose, {}, bridge_.trust());
  if (followed.worst_part_m < kSuspectResidual || bridge_.leading() ||
      frame.stamp.index < next_search_) {
    return;
  }
  next_search_ = frame.stamp.index + std::lround(kSearchEverySeconds * rate_);
  Pose fresh;
  if (ik_.solve_cold(bridge_.targets(), fresh).mean_residual_m < 0.85 * followed.mean_residual_m) {
    previous_ = out_.pose = fresh;
  }
  ik_.refine(bridge_.targets(), out_.pose, {}, bridge_.trust());
}

const PoseFrame& PoseSolver::solve(const MarkerFrame& frame) {
  const std::int64_t elapsed = std::max<std::int64_t>(1, frame.stamp.index - out_.stamp.index);
  if (frame.stamp.cut || static_cast<double>(elapsed - 1) > kLongestHoleSeconds * rate_)
    found_ = false;
  out_.stamp = frame.stamp;
  out_.tracked = count_seen(frame.markers) >= kFewestMarkers;
  if (!out_.tracked) {
    // The pose is held, and the markers will lead it back when they return.
    previous_ = out_.pose;
    bridge_.reset({});
    sensor_.reset();
    std::ranges::fill(out_.confidence, 0);
    feet_ = {};
    return out_;
  }
  if (found_) {
    follow(frame, elapsed);
  } else {
    start(frame);
  }
  last_elapsed_ = elapsed;
  bridge_.remember(ik_);
  std::ranges::copy(ik_.support(), out_.confidence.begin());
  feet_ = sensor_.read(frame.markers, ik_.world(), elapsed);
  out_.feet = next_contacts(out_.feet, feet_);
  return out_;
}

}  // namespace sinew
