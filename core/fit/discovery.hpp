#pragma once

#include <optional>
#include <vector>

#include "core/fit/actor_fit.hpp"

namespace sinew {

// A fit of some of a take's columns.
struct PartialFit {
  ActorFit fit;
  // One for each of the actor's markers.
  std::vector<std::size_t> columns;
  // The figure lay poorly in the frame that it was found in.
  bool doubtful = false;
};

// Finds a body in trajectories whose names mean nothing: which bone carries each, and left from
// right. It lays a figure into single frames in many ways, and keeps the way that best explains
// the other frames too. The result has no poses yet, and is a start for refine_actor(); there is
// none if no figure lies well. Each `round` looks at other frames, so a second one may succeed
// where the first did not.
std::optional<PartialFit> discover_body(const MarkerTake& all_samples, std::size_t round);

inline constexpr std::size_t kDiscoveryRounds = 3;

}  // namespace sinew
