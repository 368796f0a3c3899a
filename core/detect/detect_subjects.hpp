#pragma once

#include <functional>
#include <span>
#include <vector>

#include "core/detect/apply_marker_set.hpp"

namespace sinew::inline core {

// Everyone in a take of points, fitted to the whole of it. It takes no notice of the names and the
// order that the points have. One person is named "actor", and several "actor1" and so on.
std::vector<DetectedSubject> detect_subjects(
    const MarkerTake& points, std::span<const SetLayout> layouts,
    const std::function<void(double)>& progress = [](double) {}, ForEach for_each = one_by_one);

}  // namespace sinew::inline core
