#pragma once

#include <functional>
#include <span>
#include <vector>

#include "core/scout/dress.hpp"

namespace sinew {

// Everyone in a take of points, fitted to the whole of it. It takes no notice of the names and the
// order that the points have. One person is named "actor", and several "actor1" and so on.
std::vector<ScoutedActor> scout_take(
    const MarkerTake& points, std::span<const SetLayout> layouts,
    const std::function<void(double)>& progress = [](double) {});

}  // namespace sinew
