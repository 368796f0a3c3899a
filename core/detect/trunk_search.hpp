#pragma once

#include <vector>

#include "core/detect/set_model.hpp"
#include "core/fit/pair_distances.hpp"

namespace sinew::inline core {

// The likeliest few ways to lay the trunk and head into a mannequin's one frame, at any size and
// any way up, the best first. `distances` are those of the columns through the whole take.
std::vector<Sighting> find_trunks(SetModel& set_model, const PairDistances& distances,
                                  std::size_t wanted);

}  // namespace sinew::inline core
