#pragma once

#include <vector>

#include "core/fit/actor_fit.hpp"

namespace sinew::inline core {

// The markers of limbs that no named place asks for, and that the rest of the body would carry as
// well. Markers on a hip can pass for an arm that hangs there.
std::vector<bool> markers_of_needless_limbs(const ActorFit& fit, const MarkerTake& samples);

// Forgets the named places on each head, hand or foot that they would twist or tear, and puts that
// in its usual pose. Returns whether there was any.
bool release_misnamed_ends(ActorFit& fit, const MarkerTake& samples);

// Whether it is part of a body that never moves, or a leg has far fewer markers than its twin, or
// lies beside the real one: feet carry no wands.
bool looks_misplaced(const ActorFit& fit, const MarkerTake& samples);

}  // namespace sinew::inline core
