#pragma once

#include <vector>

#include "core/body/markers.hpp"
#include "core/body/skeleton.hpp"

namespace sinew::inline core {

// A rough size against an adult's, from how close together the points are; 0 for too few.
double size_by_spacing(const MarkerTake& samples);

// The factor that makes the take's lengths those of a person: 1 if they already are, and else one
// that takes its unit for another of metre, centimetre, millimetre and inch.
double find_unit_factor(const Skeleton& usual, const MarkerTake& take,
                        const std::vector<std::size_t>& columns, double metres_per_unit);

}  // namespace sinew::inline core
