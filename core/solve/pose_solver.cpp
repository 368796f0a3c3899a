#include "core/solve/pose_solver.hpp"

#include <algorithm>
#include <cmath>

#include "core/contact/contacts.hpp"
#include "core/math/vectorised.hpp"

namespace sinew::inline core {

PoseSolver::PoseSolver(const Actor& actor, double rate, const PoseSolverOptions& options)
    : options_(options),
      rate_(rate),
      momentum_(std::exp(-1 / (options_.coast_s * rate))),
      ik_(body_of(actor)),
      fewest_markers_(std::clamp<std::size_t>(ik_.actor().markers.size() / 2, 3, 6)),
      bridge_(ik_.actor(), options.bridge_s * rate),
      watch_(ik_.actor(), rate, options.watch),
      sensor_(ik_.actor(), rate),
      previous_(rest_pose(ik_.actor().skeleton)),
      predicted_(previous_) {
  const double size = body_scale(actor.skeleton);
  options_.contacts.size *= size;
  options_.suspect_residual_m *= size;
  options_.no_body_residual_m *= size;
  out_.pose = previous_;
  out_.confidence.resize(previous_.rotations.size());
  for (HandModel& hand : hands_of(actor)) hands_.emplace_back(std::move(hand), rate);
  body_markers_.markers.resize(ik_.actor().markers.size());
  with_fingers_ = {.pose = rest_pose(actor.skeleton),
                   .confidence = std::vector<float>(actor.skeleton.size())};
}

void PoseSolver::hold_unmarked_joints() {
  const Skeleton& skeleton = ik_.actor().skeleton;
  for (JointIndex j = 0; j < skeleton.size(); ++j) {
    if (skeleton[j].kind == JointKind::kFixed) out_.pose.rotations[j] = skeleton[j].held;
  }
}

bool PoseSolver::start(const MarkerFrame& frame) {
  if (!search(frame, frame.markers, options_.no_body_residual_m)) return false;
  bridge_.reset(frame.markers);
  sensor_.reset();
  out_.feet = {};
  out_.stamp.cut = found_ = true;
  return true;
}

// Seeks the body afresh, and takes the result if its mean residual is below `to_beat`.
bool PoseSolver::search(const MarkerFrame& frame, std::span<const Sample> markers, double to_beat) {
  if (frame.stamp.index < next_search_) return false;
  Pose fresh;
  if (ik_.solve_cold(markers, fresh, options_.ik).mean_residual_m < to_beat) {
    out_.pose = fresh;
    hold_unmarked_joints();
    previous_ = out_.pose;
    return true;
  }
  next_search_ = frame.stamp.index + std::lround(options_.search_pause_s * rate_);
  return false;
}

void PoseSolver::predict(std::int64_t elapsed) {
  vectorised([&] {
    const double ahead = momentum_ * std::min(3.0, static_cast<double>(elapsed) /
                                                       static_cast<double>(last_elapsed_));
    Pose& pose = out_.pose;
    const Vec3 position = pose.root_position;
    pose.root_position += ahead * (position - previous_.root_position);
    previous_.root_position = position;
    for (JointIndex j = 0; j < pose.rotations.size(); ++j) {
      const Quat now = pose.rotations[j];
      if (!ik_.at_limit(j)) {
        const double sign = std::copysign(1.0, now.dot(previous_.rotations[j]));
        pose.rotations[j].coeffs() +=
            ahead * (now.coeffs() - sign * previous_.rotations[j].coeffs());
        pose.rotations[j].normalize();
      }
      previous_.rotations[j] = now;
    }
  });
}

// Whether a joint is at its limit while markers below it are missed. It may have been carried past
// the limit, and cannot follow them back through the range's other end.
bool PoseSolver::is_stuck(const MarkerFrame& seen) const {
  for (std::size_t m = 0; m < seen.markers.size(); ++m) {
    if (seen.markers[m] &&
        (*seen.markers[m] - ik_.modelled()[m]).squaredNorm() >
            square(options_.suspect_residual_m) &&
        ik_.is_held_back(m))
      return true;
  }
  return false;
}

bool PoseSolver::follow(const MarkerFrame& frame, const MarkerFrame& seen) {
  predicted_ = out_.pose;
  bridge_.bridge(frame.markers, predicted_);
  const IkSummary followed = ik_.refine(bridge_.targets(), out_.pose, options_.ik, bridge_.trust());
  const bool stuck = is_stuck(seen);
  if (followed.worst_part_m < options_.suspect_residual_m && !stuck) return true;
  if (followed.mean_residual_m > options_.no_body_residual_m) {
    // Either the actor is suddenly elsewhere, or the frame is nonsense.
    out_.pose = predicted_;
    return start(frame);
  }
  if (!bridge_.leading() && frame.stamp.index >= next_search_) {
    // A marker that is taken for fallen may be one that a stuck limb has left behind.
    const std::span<const Sample> markers = stuck ? seen.markers : bridge_.targets();
    predicted_ = out_.pose;
    search(frame, markers,
           0.85 * ik_.refine(markers, predicted_, {.max_steps = 0}).mean_residual_m);
    ik_.refine(bridge_.targets(), out_.pose, options_.ik, bridge_.trust());
  }
  return true;
}

// The pose comes to rest, and the markers will lead it back when they return.
void PoseSolver::coast() {
  const Skeleton& skeleton = ik_.actor().skeleton;
  for (JointIndex j = 0; j < skeleton.size(); ++j) skeleton[j].limits.clamp(out_.pose.rotations[j]);
  bridge_.reset({});
  sensor_.reset();
  std::ranges::fill(out_.confidence, 0);
}

const PoseFrame& PoseSolver::solve(const MarkerFrame& seen, std::span<const Vec3> rays) {
  ik_.set_rays(rays);
  if (hands_.empty()) {
    solve_body(seen);
    return out_;
  }
  body_markers_.stamp = seen.stamp;
  std::copy_n(seen.markers.begin(), body_markers_.markers.size(), body_markers_.markers.begin());
  solve_body(body_markers_);
  PoseFrame& whole = with_fingers_;
  whole.stamp = out_.stamp;
  whole.feet = out_.feet;
  whole.tracked = out_.tracked;
  whole.pose.root_position = out_.pose.root_position;
  std::ranges::copy(out_.pose.rotations, whole.pose.rotations.begin());
  std::ranges::copy(out_.confidence, whole.confidence.begin());
  for (FingerSolver& hand : hands_) hand.solve(ik_.world(), seen.markers, whole);
  return whole;
}

void PoseSolver::solve_body(const MarkerFrame& seen) {
  const MarkerFrame& frame = watch_.sound(seen);
  const std::int64_t now = frame.stamp.index;
  const std::int64_t elapsed = std::max<std::int64_t>(1, now - out_.stamp.index);
  if (frame.stamp.cut) {
    found_ = false;
    next_search_ = now;
  }
  const bool has_guide =
      found_ && static_cast<double>(now - last_tracked_ - 1) <= options_.stale_pose_s * rate_;
  out_.stamp = frame.stamp;
  if (found_) predict(elapsed);
  last_elapsed_ = elapsed;
  out_.tracked = count_seen(frame.markers) >= fewest_markers_ &&
                 (has_guide ? follow(frame, seen) : start(frame));
  if (!out_.tracked) {
    coast();
    return;
  }
  last_tracked_ = now;
  bridge_.remember(ik_);
  watch_.judge(seen, ik_, out_.pose);
  std::ranges::copy(ik_.support(), out_.confidence.begin());
  out_.feet = next_contacts(out_.feet, sensor_.read(frame.markers, ik_.world(), elapsed),
                            options_.contacts);
}

}  // namespace sinew::inline core
