#pragma once

#include <span>

#include "core/body/actor.hpp"

namespace sinew::inline core {

// An actor, and a column for each of their markers.
struct SurveyedMarkers {
  Actor actor;
  MarkerTake take;
};

// Makes the markers those that these frames show: it joins two that are one, drops those seldom
// seen, and adds the unnamed points that ride on a bone. `followed` has the census' columns and
// then those of the unnamed points. An added marker has no name, and shows only in these frames.
void revise_markers(SurveyedMarkers& census, const MarkerTake& followed,
                    std::span<const std::size_t> frames);

}  // namespace sinew::inline core
