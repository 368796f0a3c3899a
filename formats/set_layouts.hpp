#pragma once

#include <vector>

#include "core/detect/set_layout.hpp"

namespace sinew::formats {

// The sets in formats/marker_sets/, for points that have no names.
const std::vector<SetLayout>& built_in_set_layouts();

}  // namespace sinew::formats
