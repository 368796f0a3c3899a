#pragma once

#include <string_view>
#include <vector>

#include "core/body/actor.hpp"
#include "core/detect/set_layout.hpp"

namespace sinew::formats {

// The sets in formats/marker_sets/.
const std::vector<MarkerSet>& built_in_marker_sets();

// Throws std::invalid_argument if there is none of that name.
const MarkerSet& built_in_marker_set(std::string_view name);

// The same sets, for points that have no names.
const std::vector<SetLayout>& built_in_set_layouts();

}  // namespace sinew::formats
