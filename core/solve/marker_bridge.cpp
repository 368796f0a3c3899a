#include "core/solve/marker_bridge.hpp"

#include <algorithm>
#include <utility>

#include "core/math/vectorised.hpp"

namespace sinew::inline core {

MarkerBridge::MarkerBridge(const Actor& actor, double frames)
    : actor_(actor),
      step_(1 / std::max(1.0, frames)),
      states_(actor.markers.size()),
      targets_(actor.markers.size()),
      trust_(actor.markers.size()),
      world_(actor.skeleton.size()) {}

void MarkerBridge::reset(std::span<const Sample> markers) {
  leading_ = false;
  for (std::size_t m = 0; m < states_.size(); ++m) {
    targets_[m] = markers.empty() ? std::nullopt : markers[m];
    states_[m] = {.seen = targets_[m].has_value()};
    trust_[m] = targets_[m] ? 1 : 0;
  }
}

void MarkerBridge::bridge(std::span<const Sample> markers, const Pose& predicted) {
  bool placed = false;
  const auto expected = [&](std::size_t m) {
    if (!std::exchange(placed, true)) forward_kinematics(actor_.skeleton, predicted, world_);
    const WornMarker& worn = actor_.markers[m];
    return Vec3(marker_position(actor_.skeleton, worn, predicted, world_) +
                world_[worn.bone].rotation * (trust_[m] * states_[m].residual));
  };
  leading_ = false;
  for (std::size_t m = 0; m < markers.size(); ++m) {
    State& state = states_[m];
    if (!markers[m]) {
      trust_[m] = std::max(0.0, trust_[m] - step_);
      targets_[m] = trust_[m] > 0 ? Sample(expected(m)) : std::nullopt;
      state.seen = false;
      continue;
    }
    if (!std::exchange(state.seen, true)) {
      state.lead = expected(m) - *markers[m];
      state.led = 0;
    }
    trust_[m] = 1;
    targets_[m] = markers[m];
    state.led += step_;
    if (state.led >= 1) continue;
    *targets_[m] += (1 - ease(state.led)) * state.lead;
    leading_ |= state.lead.norm() > 0.02;
  }
}

void MarkerBridge::remember(const MarkerIk& solved) {
  vectorised([&] {
    for (std::size_t m = 0; m < states_.size(); ++m) {
      if (!states_[m].seen) continue;
      const Mat3& world_from_bone = solved.world()[actor_.markers[m].bone].rotation;
      states_[m].residual = world_from_bone.transpose() * (*targets_[m] - solved.modelled()[m]);
    }
  });
}

}  // namespace sinew::inline core
