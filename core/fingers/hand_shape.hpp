#pragma once

#include <vector>

#include "core/body/actor.hpp"
#include "core/body/markers.hpp"

namespace sinew::inline core {

// How far a hand's frame may be turned, as its own few markers give it.
inline constexpr double kHandTurnSigma = radians(12);

// On the back of a finger's bone, this share of the way along it.
Vec3 finger_place(const Skeleton& skeleton, JointIndex joint, double along);

// Fits one hand's knuckles, bone lengths and finger markers together, by Gauss-Newton steps with
// each frame's angles eliminated, and turns the hand's own markers to suit. `local` has a column
// for each finger marker, in the hand's frame; `turn` is a first guess at what corrects that frame.
// A marker that is not `settled` is tried on the next bones of its finger too.
void fit_hand_shape(Actor& actor, JointIndex hand, const MarkerTake& local, const Quat& turn,
                    const std::vector<bool>& settled);

}  // namespace sinew::inline core
