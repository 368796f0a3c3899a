#pragma once

#include <string_view>
#include <vector>

#include "core/body/actor.hpp"

namespace sinew::formats {

// The sets in formats/marker_sets/.
const std::vector<MarkerSet>& built_in_marker_sets();

// Throws std::invalid_argument if there is none of that name.
const MarkerSet& built_in_marker_set(std::string_view name);

}  // namespace sinew::formats
