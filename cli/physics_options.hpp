#pragma once

#include <CLI/CLI.hpp>
#include <filesystem>

#include "core/physics/effects.hpp"
#include "pipeline/live_pipeline.hpp"

// Spring bones, for the commands that have no use for cloth and particles.
namespace sinew::cli {

struct PhysicsCall {
  // As --physics and --no-physics.
  bool on = false;
  bool off = false;
  std::filesystem::path effects;
};

// --physics and --effects, which implies it.
void add_baked_physics_options(CLI::App& command, PhysicsCall& call);
// --no-physics and --effects.
void add_live_physics_options(CLI::App& command, PhysicsCall& call);

// The chains and the wind of --effects; nothing if physics is off.
std::optional<Effects> spring_effects(const PhysicsCall& call);

// Warns if nothing on the character swings.
void bake_physics(const Effects& effects, const std::string& actor, const Character& character,
                  Motion& motion);

// Refuses a chain that the character of its actor lacks.
void set_up_physics(const PhysicsCall& call, LiveSetup& setup);

}  // namespace sinew::cli
