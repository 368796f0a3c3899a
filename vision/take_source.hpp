#pragma once

#include "vision/centroid_source.hpp"

namespace sinew::vision {

// A camera's centroids from a recorded take: those of the camera of its name, or else of its place.
std::unique_ptr<CentroidSource> open_take_centroids(const Camera& camera, std::size_t place);

}  // namespace sinew::vision
