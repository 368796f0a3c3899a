#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "core/fit/actor_fit.hpp"
#include "core/fit/name_clues.hpp"
#include "core/math/for_each.hpp"

namespace sinew::inline core {

// Finds a body, or part of one, in trajectories whose names say too little: which bone carries
// each, and left from right. It lays the template `usual` into single frames in many ways, whole
// and with limbs left off, and keeps the way that best explains the other frames too. That has no
// poses yet, and is given to `settles` as a start for refine_actor(). Until that returns true, it
// tries a few more times with other frames. `clues` has one for each column.
void discover_body(const Skeleton& usual, const MarkerTake& all_samples,
                   std::span<const MarkerClue> clues, ForEach for_each,
                   const std::function<bool(PartialFit)>& settles);

}  // namespace sinew::inline core
