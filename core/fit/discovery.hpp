#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "core/fit/actor_fit.hpp"

namespace sinew::inline core {

// A fit of some of a take's columns.
struct PartialFit {
  ActorFit fit;
  // One for each of the actor's markers.
  std::vector<std::size_t> columns;
  // The body lay poorly in the frame that it was found in.
  bool doubtful = false;
};

// Finds a body in trajectories whose names mean nothing: which bone carries each, and left from
// right. It lays the template `usual` into single frames in many ways, and keeps the way that best
// explains the other frames too. That has no poses yet, and is given to `settles` as a start for
// refine_actor(). Until that returns true, it tries a few more times with other frames.
void discover_body(const Skeleton& usual, const MarkerTake& all_samples,
                   const std::function<bool(PartialFit)>& settles);

}  // namespace sinew::inline core
