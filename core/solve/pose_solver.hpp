#pragma once

#include <optional>

#include "core/body/motion.hpp"
#include "core/solve/foot_sensor.hpp"
#include "core/solve/marker_bridge.hpp"
#include "core/solve/marker_watch.hpp"

namespace sinew {

// The solve stage: one actor's markers to a pose within joint limits, with foot contacts.
// It does not allocate, except to find the body at the start or after losing it.
class PoseSolver {
 public:
  // Fewer markers than this do not place a body.
  static constexpr std::size_t kFewestMarkers = 6;

  PoseSolver(const Actor& actor, double rate);

  // The result is valid until the next call. Until the actor is first found it is the rest pose,
  // and while they are lost it comes to rest; either way it is not `tracked`. A frame in which
  // they are found anew is a cut.
  const PoseFrame& solve(const MarkerFrame& seen);

  bool found() const { return found_; }
  // Of the last frame, for a later pass over the whole take.
  const FeetReading& feet() const { return feet_; }
  std::span<const MarkerFault> fault_changes() const { return watch_.changes(); }

 private:
  bool start(const MarkerFrame& frame);
  bool search(const MarkerFrame& frame, std::span<const Sample> markers, double to_beat);
  void predict(std::int64_t elapsed);
  bool follow(const MarkerFrame& frame);
  void coast();

  double rate_;
  double momentum_;
  MarkerIk ik_;
  MarkerBridge bridge_;
  MarkerWatch watch_;
  FootSensor sensor_;

  PoseFrame out_;
  Pose previous_, predicted_;
  FeetReading feet_{};
  bool found_ = false;
  std::int64_t last_elapsed_ = 1;
  std::int64_t last_tracked_ = 0;
  std::int64_t next_search_ = 0;
};

}  // namespace sinew
