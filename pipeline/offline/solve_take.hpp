#pragma once

#include <functional>

#include "core/body/actor.hpp"
#include "core/body/motion.hpp"
#include "core/contact/take_contacts.hpp"
#include "core/solve/marker_watch.hpp"
#include "core/solve/take/ray_matcher.hpp"
#include "core/solve/take/relabel.hpp"

namespace sinew::pipeline {

struct SolveOptions {
  // Gives what a viewer would have shown at each frame, with no look ahead.
  bool live = false;
  bool smooth = true;
  // Told the share that is done, now and then.
  std::function<void(double)> progress;
  // Offline, false leaves the feet as the markers have them, which is truer to the forces.
  bool plant = true;
  // Offline, hidden markers are followed along these.
  std::span<const std::vector<SightRay>> rays;
  // Offline, these plant and free the feet.
  std::span<const ContactEdit> contact_edits;
  // Offline, a hidden marker may be among these points without names. A list for each frame.
  std::span<const std::vector<Vec3>> strays;
  // These keep their names, whatever the pose says.
  std::span<const SettledSamples> settled;
};

struct SolvedTake {
  // One frame for each of the take's.
  Motion motion;
  // CPU time of the frames' solve, their contacts and planting the feet. Live, it includes
  // smoothing.
  double solve_seconds = 0;
  // Of all else that is done offline, summed over the cores.
  double take_seconds = 0;
  std::vector<MarkerFault> faults;
  // The samples of hidden markers that one camera still saw.
  std::size_t rays_used = 0;
  // What was solved in place of the take, if the pose showed that some names were wrong.
  std::optional<RelabelledTake> relabelled;
};

// `markers` are in the actor's order, with +Y up.
SolvedTake solve_take(const Actor& actor, const MarkerTake& markers,
                      const SolveOptions& options = {});

}  // namespace sinew::pipeline
