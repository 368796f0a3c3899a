#pragma once

#include "core/fit/actor_fit.hpp"

namespace sinew::inline core {

// Adds each of the template's optional joints, fingers aside, that makes the markers on it fit
// clearly better. `samples` has a column for each marker, and a frame for each pose.
void add_shown_joints(ActorFit& fit, const MarkerTake& samples);

}  // namespace sinew::inline core
