#pragma once

#include <vector>

#include "core/reconstruct/timing/image_tracks.hpp"
#include "core/reconstruct/view.hpp"

namespace sinew::inline core {

// Where a camera's blobs were at a time of its own count, on cubics through their paths. `sigma` is
// the standard deviation of that time. Each observation's slack says how well its place is known; a
// blob whose path says too little is left out.
void resample(const ImageTracks& tracks, double time, double sigma,
              std::vector<Observation>& observations);

}  // namespace sinew::inline core
