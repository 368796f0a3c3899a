#pragma once

#include <span>
#include <vector>

#include "core/body/character.hpp"
#include "core/retarget/clip.hpp"

namespace sinew::inline core {

// A motion's contacts and marks, in the two forms that games use.

// For each part that ever touches, 1 in the frames in which it does and else 0. One that bears the
// body is named as in "left_foot", and any other as in "right_hand_prop".
MorphCurves contact_curves(const Motion& motion, const Character& character);

// Where those rise and fall, and the marks. A contact that is there from the first frame has no
// "down", unless it begins at the seam of a cycle.
std::vector<ClipEvent> events_of(const Motion& motion, const MorphCurves& contacts,
                                 std::span<const Mark> marks);

// Named "mark_" and its text, and 1 in the frame of each mark that has that text.
MorphCurves mark_curves(std::span<const ClipEvent> events, std::size_t frames);

}  // namespace sinew::inline core
