#pragma once

#include <functional>

#include "core/body/actor.hpp"
#include "core/body/motion.hpp"
#include "core/solve/marker_watch.hpp"

namespace sinew::pipeline {

struct SolveOptions {
  // Gives what a viewer would have shown at each frame, with no look ahead.
  bool live = false;
  bool smooth = true;
  // Told the share that is done, now and then.
  std::function<void(double)> progress;
  // Offline, false leaves the feet as the markers have them, which is truer to the forces.
  bool plant = true;
};

struct SolvedTake {
  // One frame for each of the take's.
  Motion motion;
  // CPU time of the solve, the contacts and planting the feet. Live, it includes smoothing.
  double solve_seconds = 0;
  std::vector<MarkerFault> faults;
};

// `markers` are in the actor's order, with +Y up.
SolvedTake solve_take(const Actor& actor, const MarkerTake& markers,
                      const SolveOptions& options = {});

}  // namespace sinew::pipeline
