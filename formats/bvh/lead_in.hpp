#pragma once

#include "core/body/motion.hpp"

namespace sinew::formats {

// Some libraries put a T-pose before the captured frames, and resampling may smear it over a few.
// Counts the first frames from which a body leaps to the rest as no body can.
std::size_t added_first_frames(const Motion& motion);

}  // namespace sinew::formats
