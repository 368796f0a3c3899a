#pragma once

#include <vector>

#include "core/body/markers.hpp"

namespace sinew::inline core {

// For each column, whether a program computed it from others: it keeps its distance from them more
// exactly than any two markers do, or is a point of a drawn frame, or follows exactly from their
// places. A name such as LHJC only lowers the proof that is asked for. If all points are that
// exact, the take is synthetic or from an inertial suit, and none is virtual.
std::vector<bool> find_virtual_points(const MarkerTake& samples);

}  // namespace sinew::inline core
