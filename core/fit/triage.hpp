#pragma once

#include <string>
#include <vector>

#include "core/fit/point_names.hpp"

namespace sinew::inline core {

// Fewer are no part of a body: with names that say where they are, and without.
inline constexpr std::size_t kFewestNamedMarkers = 3;
inline constexpr std::size_t kFewestUnnamedMarkers = 8;

// The markers that move as one body.
struct MarkerGroup {
  std::string subject;
  std::vector<std::size_t> columns;
  // Many of their names are those of places on a body.
  bool has_telling_names = false;
};

struct Triage {
  std::vector<MarkerGroup> bodies;
  std::vector<LeftOut> left_out;
};

// Sorts these columns into bodies by subject and by how they move, and leaves out copies, props and
// strays.
Triage find_bodies(const Skeleton& usual, const MarkerTake& take,
                   const std::vector<std::size_t>& columns);

// Whether the distances among its markers change as a body's do.
bool is_articulated(const MarkerTake& body);

}  // namespace sinew::inline core
