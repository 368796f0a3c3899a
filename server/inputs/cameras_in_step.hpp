#pragma once

#include "server/inputs/input.hpp"
#include "vision/centroid_source.hpp"

namespace sinew::server {

// Plays a recording for each camera of the rig at their rate, from the latest start to the earliest
// end, in a loop. When the machine is too slow, all skip the same frames.
std::unique_ptr<Input> play_in_step(const Rig& rig, vision::CentroidSources recordings);

}  // namespace sinew::server
