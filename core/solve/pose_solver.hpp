#pragma once

#include <optional>

#include "core/body/motion.hpp"
#include "core/contact/contacts.hpp"
#include "core/fingers/finger_solver.hpp"
#include "core/solve/marker_bridge.hpp"
#include "core/solve/marker_watch.hpp"

namespace sinew::inline core {

struct PoseSolverOptions {
  IkOptions ik{.has_gravity = true};
  ContactOptions contacts;
  MarkerWatchOptions watch;
  // A marker that comes or goes does so over this time, for a result that is shown as it is.
  double bridge_s = 0.15;
  // A joint that nothing holds coasts for about this long.
  double coast_s = 0.05;
  // After a longer time without the actor, the last pose is no guide.
  double stale_pose_s = 0.25;
  // A part that fits worse than this may be caught in a false minimum, so the body is sought
  // afresh, though a search that fails is not repeated for a while.
  double suspect_residual_m = 0.025;
  double search_pause_s = 0.2;
  // With a mean residual above this, the markers are not those of this actor.
  double no_body_residual_m = 0.05;
};

// The solve stage: one actor's markers to a pose within joint limits, with foot contacts. Fingers
// are solved after the body, so they never move it.
// It does not allocate, except to find the body at the start or after losing it.
class PoseSolver {
 public:
  // It scales the options' lengths with the actor.
  PoseSolver(const Actor& actor, double rate, const PoseSolverOptions& options = {});

  // The result is valid until the next call. Until the actor is first found it is the rest pose,
  // and while they are lost it comes to rest; either way it is not `tracked`. A frame in which
  // they are found anew is a cut.
  // `rays` are as in WornMarkerTerm.
  const PoseFrame& solve(const MarkerFrame& seen, std::span<const Vec3> rays = {});
  // Where the last frame's pose has the markers of the body.
  std::span<const Vec3> modelled() const { return ik_.modelled(); }

  bool found() const { return found_; }
  // Of the last frame, for a later pass over the whole take.
  std::span<const FootReading> feet() const { return sensor_.readings(); }
  const ContactOptions& contact_options() const { return options_.contacts; }
  std::span<const MarkerFault> fault_changes() const { return watch_.changes(); }

 private:
  void solve_body(const MarkerFrame& seen);
  void hold_unmarked_joints();
  bool start(const MarkerFrame& frame);
  bool search(const MarkerFrame& frame, std::span<const Sample> markers, double to_beat);
  void predict(std::int64_t elapsed);
  bool is_stuck(const MarkerFrame& seen) const;
  bool follow(const MarkerFrame& frame, const MarkerFrame& seen);
  void coast();

  PoseSolverOptions options_;
  double rate_;
  double momentum_;
  MarkerIk ik_;
  // Fewer markers than this do not place the body.
  std::size_t fewest_markers_;
  MarkerBridge bridge_;
  MarkerWatch watch_;
  FootSensor sensor_;

  PoseFrame out_;
  // Only for an actor with fingers: the markers without theirs, and the pose with them.
  std::vector<FingerSolver> hands_;
  MarkerFrame body_markers_;
  PoseFrame with_fingers_;
  Pose previous_, predicted_;
  bool found_ = false;
  std::int64_t last_elapsed_ = 1;
  std::int64_t last_tracked_ = 0;
  std::int64_t next_search_ = 0;
};

}  // namespace sinew::inline core
