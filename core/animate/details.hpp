#pragma once

#include "core/animate/layers.hpp"
#include "core/body/character.hpp"

namespace sinew::inline core::animate {

// Applies the hands and then the details to a motion of the character. Rotations are about the axes
// that a joint's parent has in a T-pose, whatever pose the character was modelled in.
void apply_details(Motion& motion, const Character& character, const Layering& layering);

}  // namespace sinew::inline core::animate
