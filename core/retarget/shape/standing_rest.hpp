#pragma once

#include "core/body/character.hpp"
#include "core/body/motion.hpp"

namespace sinew::inline core {

// Restates a motion whose zero pose may be anything, so that its skeleton rests in a T-pose on the
// floor and faces +Z. Every joint keeps its path. The motion has +Y up.
//
// The frames show what a zero pose cannot: which way knees and elbows fold, and how a foot lies
// when it is flat. Throws std::invalid_argument if a main bone is missing.
void rest_in_t_pose(Motion& motion, const BoneMap& bones);

}  // namespace sinew::inline core
