#pragma once

#include <span>

#include "core/body/markers.hpp"

namespace sinew::inline core {

// Makes a column of each marker in some seconds of points, knowing nothing of bodies. Tracklets are
// joined where they keep the same distances to the same neighbours. Short-lived points are dropped,
// and frames are thinned to about 40 a second. The frames' indices must rise.
MarkerTake find_trajectories(std::span<const PointFrame> frames, double rate);

}  // namespace sinew::inline core
