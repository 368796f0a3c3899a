#pragma once

#include <string>

#include "bench/quality/figures.hpp"
#include "core/body/actor.hpp"
#include "core/body/markers.hpp"

// Sound markers are damaged in a known way, and given to the product to mend. Each figure's name
// starts with `group`.
namespace sinew {

void measure_labelling(const std::string& group, const Actor& actor, MarkerTake markers,
                       Figures& figures);
// The same with no actor given.
void measure_detection(const std::string& group, MarkerTake markers, Figures& figures);
void measure_cleaning(const std::string& group, const MarkerTake& markers, Figures& figures);

}  // namespace sinew
