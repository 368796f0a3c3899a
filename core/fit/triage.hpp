#pragma once

#include <string>
#include <vector>

#include "core/fit/point_names.hpp"

namespace sinew::inline core {

// The markers that move as one body.
struct MarkerGroup {
  std::string subject;
  std::vector<std::size_t> columns;
};

struct Triage {
  std::vector<MarkerGroup> bodies;
  std::vector<LeftOut> left_out;
};

// Sorts these columns into bodies by subject and by how they move, and leaves out virtual points,
// copies, props and strays.
Triage find_bodies(const MarkerTake& take, const std::vector<std::size_t>& columns);

}  // namespace sinew::inline core
