#include "cli/physics_options.hpp"

#include <spdlog/spdlog.h>

#include <set>

#include "core/physics/secondary_motion.hpp"
#include "formats/effects_file.hpp"

namespace sinew::cli {
namespace {

CLI::Option* add_effects_option(CLI::App& command, PhysicsCall& call) {
  return command.add_option("--effects", call.effects, "More chains of bones to swing, and wind")
      ->type_name("FILE.toml");
}

}  // namespace

void add_baked_physics_options(CLI::App& command, PhysicsCall& call) {
  command.add_flag("--physics", call.on, "Bake the swing of hair, tails and skirts");
  add_effects_option(command, call);
}

void add_live_physics_options(CLI::App& command, PhysicsCall& call) {
  call.on = true;
  CLI::Option* off = command.add_flag("--no-physics", call.off, "Keep spring bones still");
  add_effects_option(command, call)->excludes(off);
}

std::optional<Effects> spring_effects(const PhysicsCall& call) {
  if (call.off) return std::nullopt;
  if (call.effects.empty()) return call.on ? std::optional(Effects()) : std::nullopt;
  const Effects effects = read_effects_file(call.effects);
  if (!effects.cloths.empty() || !effects.emitters.empty()) {
    spdlog::warn("{}: cloth and emitters are left out here; `sinew edit` bakes them",
                 call.effects.string());
  }
  return Effects{.springs = effects.springs, .wind = effects.wind};
}

void bake_physics(const Effects& effects, const std::string& actor, const Character& character,
                  Motion& motion) {
  const Effects own = effects.of(actor);
  if (SecondaryMotion::is_needed(character, own)) {
    bake_springs(motion, character, own);
  } else {
    spdlog::warn("{} has no spring bones, and no --effects file names any for {}", character.name,
                 actor);
  }
}

void set_up_physics(const PhysicsCall& call, LiveSetup& setup) {
  setup.effects = spring_effects(call);
  if (!setup.effects) return;
  std::set<std::string> actors;
  for (const Actor& actor : setup.actors) actors.insert(actor.name);
  for (const ChainEffect& chain : setup.effects->springs) {
    if (setup.actors.empty()) actors.insert(chain.actor);
    if (!chain.actor.empty() && !actors.contains(chain.actor)) {
      chain.fail("there is no actor named " + chain.actor);
    }
  }
  for (const std::string& actor : actors) {
    std::ignore = SecondaryMotion(*setup.wardrobe.character_of(actor), setup.effects->of(actor));
  }
}

}  // namespace sinew::cli
