#pragma once

#include "vision/centroid_source.hpp"

namespace sinew::vision {

// A recording as if it were a live camera: each image comes at its own time, round and round. Laps
// are whole seconds and follow the time of day, so recordings of one take stay in step wherever
// and whenever they are started.
std::unique_ptr<CentroidSource> play_as_live(std::unique_ptr<CentroidSource> recording);

}  // namespace sinew::vision
