#pragma once

#include <cstdint>

#include "core/body/character.hpp"
#include "core/body/motion.hpp"

// The same motion in the form that a game or a file format wants.
namespace sinew::inline core {

// At another frame rate, from the same first frame to the nearest one to the end. What is too fast
// for that rate is filtered out.
Motion resampled(Motion motion, double rate);
// The same for a motion that has been through filter_for_rate(). A cycle is stretched by up to half
// a frame, so that it still ends on its closing key.
Motion interpolated(const Motion& motion, double rate);

// `count` frames at even steps of `stride` of the motion's, which are then said to be at `rate`.
Motion sampled(const Motion& motion, std::size_t count, double stride, double rate);

// For formats in which only the root moves: the hips are the root, each part hangs from the one
// that it follows, and joints that do not move with the body are left out.
Motion rooted_at_hips(const Motion& motion, const Character& character);

}  // namespace sinew::inline core
