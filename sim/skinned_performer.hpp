#pragma once

#include <cstdint>

#include "core/body/actor.hpp"
#include "core/body/motion.hpp"

namespace sinew::sim {

struct SkinnedOptions {
  std::uint64_t seed = 1;
  double rate = 60;
  double noise_m = 0.0003;
  // Each marker is up to this far from where its set puts it, along the skin.
  double misplacement_m = 0.015;
  // Scales how far soft tissue wobbles and slides. At 0 the mesh is all that moves it.
  double softness = 1;
};

struct SkinnedTake {
  // Of the true bones, which have HumanIK names.
  Motion truth;
  MarkerTake markers;
};

// The routine of perform() on a body that is not the solver's: its markers ride a skinned mesh, its
// skeleton has a third joint in the spine and forearms that twist, and its flesh lags and swings.
SkinnedTake perform_under_skin(const MarkerSet& set, const SkinnedOptions& options = {});

}  // namespace sinew::sim
