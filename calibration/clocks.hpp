#pragma once

#include "core/camera/centroids.hpp"

namespace sinew::calibration {

// A recording that is as long as the first camera's, but whose stamps start more than
// `most_offset_s` from it, has a clock of its own. This makes the two start together.
void align_own_clocks(Footage& footage, double most_offset_s);

}  // namespace sinew::calibration
