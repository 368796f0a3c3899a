#include "core/solve/marker_watch.hpp"

#include <algorithm>
#include <cmath>

#include "core/math/rotation.hpp"
#include "core/math/vectorised.hpp"

namespace sinew::inline core {

MarkerWatch::MarkerWatch(const Actor& actor, double rate, const MarkerWatchOptions& options)
    : options_(options),
      rate_(rate),
      states_(actor.markers.size()),
      unseen_frames_(actor.markers.size()) {
  sound_.markers.resize(actor.markers.size());
  for (const WornMarker& marker : actor.markers)
    next_joints_.push_back(actor.skeleton.next_joint(marker.bone).value_or(marker.bone));
}

const MarkerFrame& MarkerWatch::sound(const MarkerFrame& frame) {
  changes_.clear();
  if (frame.stamp.cut) {
    for (State& state : states_) {
      end(state, frame.stamp.index);
      state = {};
    }
  }
  if (faults_ == 0) return frame;
  sound_ = frame;
  for (std::size_t m = 0; m < states_.size(); ++m) {
    const std::optional<MarkerFault>& fault = states_[m].fault;
    if (fault && fault->kind != MarkerFault::Kind::kMissing) sound_.markers[m].reset();
  }
  return sound_;
}

void MarkerWatch::judge(const MarkerFrame& frame, const MarkerIk& solved, const Pose& pose) {
  vectorised([&] {
    const std::int64_t now = frame.stamp.index;
    for (std::size_t m = 0; m < states_.size(); ++m) {
      State& state = states_[m];
      if (frame.markers[m]) {
        const Mat3& world_from_bone = solved.world()[solved.actor().markers[m].bone].rotation;
        judge_seen(m, world_from_bone.transpose() * (*frame.markers[m] - solved.modelled()[m]),
                   solved, pose, now);
        unseen_frames_[m] = 0;
      } else if (++unseen_frames_[m] > options_.proof_of_loss_s * rate_ && state.seen_at &&
                 !state.fault) {
        begin({m, MarkerFault::Kind::kMissing, *state.seen_at + 1});
      }
    }
  });
}

void MarkerWatch::judge_seen(std::size_t marker, const Vec3& residual, const MarkerIk& solved,
                             const Pose& pose, std::int64_t now) {
  State& state = states_[marker];
  if (state.fault && state.fault->kind == MarkerFault::Kind::kMissing) end(state, now);
  if (!state.seen_at) state.sound_at = now - 1;
  state.seen_at = now;
  state.residual += std::min(1.0, 1 / (options_.averaging_s * rate_)) * (residual - state.residual);
  const auto bends = [&] {
    const JointIndex bone = solved.actor().markers[marker].bone;
    Eigen::Matrix<double, 3, 2> both;
    both << (bone == 0 ? Vec3::Zero() : small_rotation_vector(pose.rotations[bone])),
        small_rotation_vector(pose.rotations[next_joints_[marker]]);
    return both;
  };
  if (residual.squaredNorm() < square(options_.in_place_m)) {
    state.sound_at = now;
    if (now % 8 == 0) state.usual_bends += (bends() - state.usual_bends) / ++state.sound_frames;
  }
  if (state.fault) {
    state.contrary = state.sound_at == now ? state.contrary + 1 : 0;
    if (state.contrary > options_.proof_of_return_s * rate_)
      end(state, now + 1 - std::lround(state.contrary));
    return;
  }
  if (state.residual.squaredNorm() < square(options_.shifted_m) ||
      !residuals_alone(marker, solved)) {
    state.contrary = std::max(0.0, state.contrary - 3);
    return;
  }
  const double distance = state.residual.norm();
  const bool fallen = distance > options_.fallen_m;
  if (distance < options_.shifted_in_any_pose_m && state.sound_frames > 0 &&
      (bends() - state.usual_bends).norm() > options_.usual_pose_range)
    return;
  if (++state.contrary < (fallen ? options_.proof_of_fall_s : options_.proof_of_shift_s) * rate_)
    return;
  begin({marker, fallen ? MarkerFault::Kind::kFallen : MarkerFault::Kind::kShifted,
         *state.sound_at + 1, std::nullopt, distance});
}

// When a whole limb misses, the pose is wrong and not the marker.
[[gnu::noinline]] bool MarkerWatch::residuals_alone(std::size_t marker,
                                                    const MarkerIk& solved) const {
  const double limit = std::min(states_[marker].residual.norm() / 3, options_.shifted_m);
  const std::span<const std::size_t> around = solved.neighbours(marker);
  const auto in_place = std::ranges::count_if(around, [&](std::size_t other) {
    return unseen_frames_[other] == 0 && states_[other].residual.norm() < limit;
  });
  // So it is when two miss below a joint that its limit holds back.
  const auto is_off = [&](std::size_t other) {
    return states_[other].residual.norm() > options_.shifted_m && unseen_frames_[other] == 0;
  };
  return 2 * in_place > std::ssize(around) &&
         !(solved.is_held_back(marker) && std::ranges::any_of(around, is_off));
}

[[gnu::noinline]] void MarkerWatch::begin(const MarkerFault& fault) {
  states_[fault.marker].fault = fault;
  states_[fault.marker].contrary = 0;
  changes_.push_back(fault);
  ++faults_;
}

[[gnu::noinline]] void MarkerWatch::end(State& state, std::int64_t frame) {
  if (!state.fault) return;
  state.fault->end = frame;
  changes_.push_back(*state.fault);
  state.fault.reset();
  state.contrary = 0;
  --faults_;
}

}  // namespace sinew::inline core
