#pragma once

#include "core/fit/actor_fit.hpp"
#include "core/math/up_axis.hpp"

namespace sinew::inline core {

// The axis that a fitted actor stands along, and that has the floor at its origin.
UpAxis find_up_axis(const ActorFit& fit, const MarkerTake& samples);

// The same from bare points, for an actor who is not yet found among them.
UpAxis find_up_axis(const MarkerTake& points);

// Makes each foot level at rest as it is when it stands, and sets the ankles' height above the
// floor. Markers alone leave both open. `take` is Y up, and in the actor's order.
void level_feet(Actor& actor, const MarkerTake& take);

}  // namespace sinew::inline core
