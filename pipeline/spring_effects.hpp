#pragma once

#include <filesystem>
#include <optional>

#include "core/body/character.hpp"
#include "core/body/motion.hpp"
#include "core/physics/effects.hpp"

namespace sinew::pipeline {

// For work that has no use for cloth and particles: the chains and the wind of an effects file,
// which may be empty. Nothing if there is no file and physics is not `wanted`.
std::optional<Effects> spring_effects(bool wanted, const std::filesystem::path& file);

// bake_springs(), which for a cycle starts some laps earlier and ends where it began.
void bake_clip_springs(Motion& motion, const Character& character, const Effects& effects);

}  // namespace sinew::pipeline
