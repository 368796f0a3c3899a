#pragma once

#include <algorithm>
#include <vector>

#include "core/body/markers.hpp"

namespace sinew::inline core {

// For each of an actor's markers, which of a frame's points it is.
using Labels = std::vector<PointIndex>;

// Some of an actor's markers, by their place in the actor's list.
using MarkerList = std::vector<std::size_t>;

// Effort that is counted and not timed, so that a replay gives the same names. One unit takes
// about a microsecond.
using Work = double;

inline std::size_t count_named(const Labels& labels) {
  return labels.size() - static_cast<std::size_t>(std::ranges::count(labels, kNoPoint));
}

inline double named_share(const Labels& labels) {
  return static_cast<double>(count_named(labels)) / static_cast<double>(labels.size());
}

}  // namespace sinew::inline core
