#pragma once

#include "core/contact/floor.hpp"
#include "core/retarget/shape/physique.hpp"

// What a motion from a file does not say: when its feet rest, and where its floor is.
namespace sinew::inline core {

// Sets every frame's contacts from how the feet move. `body` has the motion's skeleton.
void detect_contacts(const Physique& body, Motion& motion);

// The plane that the resting feet lie in, if it is not level.
std::optional<TiltedFloor> tilted_floor(const Physique& body, const Motion& motion);

// The height of the lowest level that the feet stand on, by the motion's contacts.
double floor_height(const Physique& body, const Motion& motion);

}  // namespace sinew::inline core
