#pragma once

#include <vector>

#include "core/body/actor.hpp"
#include "core/body/motion.hpp"
#include "core/ik/marker_ik.hpp"
#include "core/solve/take/pose_spline.hpp"
#include "core/solve/take/take_evidence.hpp"

namespace sinew::inline core {

struct TakeSolverOptions {
  IkOptions ik{.has_gravity = true};
  // The time of a window goes with this. A take of a lower rate has a knot on every frame.
  double knots_per_second = 50;
  // Movement at about this frequency is halved, or at 0.21 of the frame rate if that is lower.
  double cutoff_hz = 15;
  // Each window sees this much more on either side, and is blended into the next over half of it.
  double window_s = 8;
  double margin_s = 0.4;
  int most_steps = 8;
  // No further step follows one that moved no bone's end by more than this, in metres.
  double small_step_m = 0.012;
};

// Fits splines for all joints straight to a take's markers, together with limits, contacts,
// collisions and smoothness. Windows are independent, so a caller may solve them on any threads.
class TakeSolver {
 public:
  // `motion` is the frame-by-frame result, which it starts from and falls back on where the markers
  // say nothing. Fingers are left as they are. All three must outlive it.
  TakeSolver(const Actor& actor, const TakeEvidence& evidence, Motion& motion,
             const TakeSolverOptions& options = {});

  std::size_t window_count() const { return windows_.size(); }
  void solve_window(std::size_t index);
  // Once all are solved: writes the motion.
  void finish();

 private:
  struct Window {
    // Without its margins.
    FrameRange own;
    PoseSpline spline;
  };

  Actor body_;
  const TakeEvidence& evidence_;
  Motion& motion_;
  TakeSolverOptions options_;
  std::vector<Window> windows_;
};

}  // namespace sinew::inline core
