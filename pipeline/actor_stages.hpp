#pragma once

#include "core/smooth/smoothing.hpp"
#include "core/solve/foot_planter.hpp"
#include "core/solve/pose_solver.hpp"

namespace sinew {

// One actor's live stages: solve, smooth, plant the feet.
class ActorStages {
 public:
  ActorStages(const Actor& actor, double rate, bool smooth = true)
      : solver_(actor, rate),
        smoother_(actor.skeleton, rate),
        planter_(actor.skeleton, rate),
        smooth_(smooth) {}

  // The result is valid until the next call. It is the rest pose until the actor is found().
  const PoseFrame& process(const MarkerFrame& markers) {
    const PoseFrame& solved = solver_.solve(markers);
    out_ = smooth_ ? smoother_.smooth(solved) : solved;
    planter_.plant(out_);
    return out_;
  }

  bool found() const { return solver_.found(); }

 private:
  PoseSolver solver_;
  LiveSmoother smoother_;
  FootPlanter planter_;
  bool smooth_;
  PoseFrame out_;
};

}  // namespace sinew
