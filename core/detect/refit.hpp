#pragma once

#include <span>

#include "core/detect/apply_marker_set.hpp"

namespace sinew::inline core {

// Fits someone again, to frames in which the labeller has followed them. `followed` has their
// markers' columns, and then any number for the points that got no name. Those that ride on a bone
// become markers, markers that are seldom seen are dropped, and a known set is recognised anew
// among `layouts`. Where that fails, the actor stays as they were.
DetectedSubject refit_person(const DetectedSubject& person, const MarkerTake& followed,
                             std::span<const SetLayout> layouts);

// The same for someone whose list of markers must not change.
Actor refit_same_markers(const DetectedSubject& person, const MarkerTake& followed);

// Another fit of the person, with the name and the list of markers that they had.
Actor with_same_markers(const DetectedSubject& person, const Actor& better);

}  // namespace sinew::inline core
