#pragma once

#include <vector>

#include "core/reconstruct/image_tracks.hpp"
#include "core/reconstruct/view.hpp"

namespace sinew {

// Where a camera's blobs were at a time of its own count, on cubics through their paths. `doubt` is
// the standard deviation of that time. Each glimpse's slack says how well its place is known; a
// blob whose path says too little is left out.
void resample(const ImageTracks& tracks, double time, double doubt, std::vector<Glimpse>& glimpses);

}  // namespace sinew
