#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/fit/actor_fit.hpp"
#include "core/fit/name_clues.hpp"

namespace sinew::inline core {

// The set that has most of these names, if it has enough of them to be the one that is worn. Its
// places then replace those of the clues.
const MarkerSet* apply_known_set(std::span<const MarkerSet> sets,
                                 const std::vector<std::string>& names,
                                 std::vector<MarkerClue>& clues);

// A body that wears each marker where its name says, as far as the motion bears that out. Sides
// that are crossed or unsaid are tried both ways. None if the names place too few markers.
std::optional<PartialFit> start_from_names(const Skeleton& usual, const MarkerTake& samples,
                                           std::vector<MarkerClue> clues);

}  // namespace sinew::inline core
