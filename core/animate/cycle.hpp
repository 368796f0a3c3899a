#pragma once

#include "core/body/motion.hpp"

namespace sinew::inline core::animate {

// Loops that have their closing key. A `lap` is the move from the first frame to the last.

// How far the body's last frame is from its first, once that is moved by the lap.
double seam_gap(const Motion& motion, JointIndex hips, const Rigid3& lap);

// Whether a motion that moves ends as it begins, to a millimetre.
bool closes(const Motion& motion, JointIndex hips);

// With `margin` frames of the laps before and after it. Passes over that see no ends.
Motion with_laps(const Motion& cycle, const Rigid3& lap, std::size_t margin);

// Takes those frames off again.
void drop_laps(Motion& motion, std::size_t margin);

// Makes the last frame the first again, and eases that change in over the last `seconds`.
void close_cycle(Motion& motion, JointIndex hips, const Rigid3& lap, double seconds = HUGE_VAL);

}  // namespace sinew::inline core::animate
