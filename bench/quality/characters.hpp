#pragma once

#include "bench/quality/figures.hpp"
#include "core/body/character.hpp"
#include "core/body/motion.hpp"

namespace sinew {

// How well a character keeps the limbs' directions of a solved motion, and stays above the floor.
void measure_retargeting(const std::string& group, const Motion& motion, const Character& character,
                         Figures& figures);

// A character that rests in a T-pose performs a recorded motion with markers on its skin. Their
// solve is compared with its own bones.
void measure_worn_markers(const std::filesystem::path& motion, const Character& character,
                          Figures& figures);

}  // namespace sinew
