#pragma once

#include "server/inputs/input.hpp"
#include "vision/centroid_source.hpp"

namespace sinew {

// Plays a recording for each camera of the rig at their rate, from the latest start to the earliest
// end, in a loop. When the machine is too slow, all skip the same frames.
std::unique_ptr<Input> play_in_step(const Rig& rig, CentroidSources recordings);

}  // namespace sinew
