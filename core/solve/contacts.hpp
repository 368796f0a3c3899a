#pragma once

#include <span>

#include "core/body/motion.hpp"
#include "core/math/frame_range.hpp"
#include "core/solve/foot_sensor.hpp"

namespace sinew {

// A foot rests when it stops, at whatever height: so stairs need no model, and a foot that rides a
// treadmill is left alone.

// Live: the contacts of this frame, from those of the last.
std::array<FootContact, 2> next_contacts(const std::array<FootContact, 2>& before,
                                         const FeetReading& feet);

// Offline: sets every frame's contacts from one reading per frame, with the future in view.
void settle_contacts(std::span<const FeetReading> readings, Motion& motion);

}  // namespace sinew
