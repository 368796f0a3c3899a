#pragma once

#include <span>
#include <vector>

#include "core/ik/marker_ik.hpp"

namespace sinew::inline core {

// Smooths over markers that come and go. One that vanishes keeps pulling as it did, ever more
// weakly, and one that returns leads its bone back over a moment, so that neither makes a pop.
class MarkerBridge {
 public:
  // Both take `frames`. With 1 or less, the markers pass as they are.
  MarkerBridge(const Actor& actor, double frames);

  // Forgets the past: what is seen now counts in full at once. No markers means none is seen.
  void reset(std::span<const Sample> markers);

  // Sets targets() and trust() for a frame, whose pose is expected to be `predicted`.
  void bridge(std::span<const Sample> markers, const Pose& predicted);

  // Notes how each marker pulled in the frame just solved.
  void remember(const MarkerIk& solved);

  std::span<const Sample> targets() const { return targets_; }
  std::span<const double> trust() const { return trust_; }
  // Whether a marker's target is still on its way back to where the marker is.
  bool leading() const { return leading_; }

 private:
  struct State {
    bool seen = false;
    // From the modelled marker to its last target, in the bone's frame.
    Vec3 residual = Vec3::Zero();
    // From the marker to its target when it returned, and how much of the way back is done.
    Vec3 lead = Vec3::Zero();
    double led = 1;
  };

  Actor actor_;
  double step_;
  std::vector<State> states_;
  std::vector<Sample> targets_;
  std::vector<double> trust_;
  std::vector<Placement> world_;
  bool leading_ = false;
};

}  // namespace sinew::inline core
