#pragma once

#include "core/detect/set_model.hpp"

namespace sinew::inline core {

// From a sighting of the trunk in a mannequin's one frame, finds the head's and the limbs' columns.
// The first of two limbs has its pick, and may take the other's.
void find_limbs(SetModel& set_model, Sighting& sighting, bool left_first);

// Finds each frame's pose from the sighting's columns alone.
void pose_afresh(SetModel& set_model, Sighting& sighting);

}  // namespace sinew::inline core
