#pragma once

#include "pipeline/take.hpp"

namespace sinew {

// A file's points in the axes and units of the take made from it, without those of its actors.
MarkerTake points_off_actors(MarkerTake points, const Take& take);

}  // namespace sinew
