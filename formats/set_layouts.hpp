#pragma once

#include <vector>

#include "core/scout/set_layout.hpp"

namespace sinew {

// The sets in formats/marker_sets/, for points that have no names.
const std::vector<SetLayout>& built_in_set_layouts();

}  // namespace sinew
