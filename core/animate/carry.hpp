#pragma once

#include <span>
#include <vector>

#include "core/body/motion.hpp"
#include "core/props/prop.hpp"

namespace sinew::inline core::animate {

// Props that go with a body through its edits, as PoseFrame::props. `props` has the shape of each.

// Each is a body of one joint, as the retargeter and the files want it.
std::vector<Motion> prop_motions(const Motion& motion, std::span<const Prop> props);
// The reverse.
void attach_props(std::span<const Motion> props, Motion& motion);

// Moves each prop of a frame as the hands that held it in the pose `before` have moved.
void carry_props(const Skeleton& skeleton, const Pose& before, std::span<const Prop> props,
                 PoseFrame& frame);

// Where a prop's place is not known, it stays in the hand that last or next holds it, or lies
// still.
void fill_props(Motion& motion, std::span<const Prop> props);

// The mean, over the frames, of how firmly the hands hold that one.
double share_held(const Motion& motion, std::span<const Prop> props, std::size_t prop);

// No rotation mirrors a prop. After mirror(), this turns each so that only its thinnest side is the
// wrong way round.
void turn_mirrored_props(Motion& motion, std::span<const Prop> props);

}  // namespace sinew::inline core::animate
