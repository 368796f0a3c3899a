#pragma once

#include "core/body/motion.hpp"

namespace sinew::inline core::animate {

// Where to show one foot in each frame, as world_from_foot, so that what is held does not slide.
// Blending and bending a motion drag its feet much further than noise does, so any drag is taken
// out, and is made up for smoothly over the whole of the next step.
std::vector<Rigid3> steady_foot(const Motion& motion, std::size_t foot);

// Moves the legs to such places.
void replant(Motion& motion);

}  // namespace sinew::inline core::animate
