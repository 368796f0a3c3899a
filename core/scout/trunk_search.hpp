#pragma once

#include <vector>

#include "core/fit/pair_distances.hpp"
#include "core/scout/mannequin.hpp"

namespace sinew {

// The likeliest few ways to lay the trunk and head into a mannequin's one frame, at any size and
// any way up, the best first. `distances` are those of the columns through the whole take.
std::vector<Sighting> find_trunks(Mannequin& mannequin, const PairDistances& distances,
                                  std::size_t wanted);

}  // namespace sinew
