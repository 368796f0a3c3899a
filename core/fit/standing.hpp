#pragma once

#include <vector>

#include "core/fit/actor_fit.hpp"

namespace sinew::inline core {

// Settles what markers alone leave open, by the floor and by gravity: each foot is level at rest as
// it is when it stands, the ankles get their height, the head is level on average, and legs without
// markers stand or sit. `take` is Y up, and in the actor's order.
void settle_posture(Actor& actor, const std::vector<MarkerPlace>& places, const MarkerTake& take);

}  // namespace sinew::inline core
