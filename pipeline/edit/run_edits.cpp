#include "pipeline/edit/run_edits.hpp"

#include <spdlog/spdlog.h>

#include <algorithm>

#include "core/animate/carry.hpp"
#include "core/physics/secondary_motion.hpp"
#include "core/retarget/reshape.hpp"
#include "core/retarget/shape/anatomy.hpp"
#include "formats/output/run_files.hpp"
#include "pipeline/edit/film.hpp"
#include "pipeline/spring_effects.hpp"

namespace sinew::pipeline::edits {
namespace {

void check_edit_recipe(const Recipe& recipe) {
  if (!recipe.more_takes.empty() || !recipe.clip.empty() || !recipe.source_bones.empty() ||
      !recipe.corrections.empty() || recipe.mirror || !recipe.skeleton_template.empty()) {
    throw WrongSettings(
        "other motions, --clip, --source-bones, --corrections, --mirror and --template are not for "
        "an edit file, whose clips name their own takes");
  }
}

// The roles that are asked for.
std::vector<std::size_t> chosen_roles(const Recipe& recipe, const Script& script) {
  std::vector<std::string> names{recipe.actor};
  for (const ByActor* given : {&recipe.characters, &recipe.bones}) {
    for (const auto& [actor, value] : *given) names.push_back(actor);
  }
  for (const std::string& name : names) {
    if (!name.empty() && std::ranges::count(script.roles, name, &Role::name) == 0)
      throw formats::FileError(recipe.take, "it has no actor named " + name);
  }
  std::vector<std::size_t> chosen;
  for (std::size_t r = 0; r < script.roles.size(); ++r) {
    const Role& role = script.roles[r];
    if (!recipe.actor.empty() && role.name != recipe.actor) continue;
    if (role.character.empty()) throw WrongSettings("--character: none is given for " + role.name);
    chosen.push_back(r);
  }
  return chosen;
}

// Of the film's frames, the range and the rate that the recipe asks for.
Motion reframed(Motion motion, const Recipe& recipe, const FrameRange& frames) {
  cut(motion, frames);
  return recipe.rate > 0 ? interpolated(motion, recipe.rate) : motion;
}

// An edit's own springs are baked, as `sinew edit` bakes them; a character's only on request.
void bake_edit_springs(const Recipe& recipe, const Script& script, ActorResult& actor) {
  std::optional<Effects> effects =
      spring_effects(recipe.physics || !script.effects.springs.empty(), recipe.effects);
  if (!effects) return;
  if (recipe.effects.empty()) effects->wind = script.effects.wind;
  std::ranges::copy_if(script.effects.springs, std::back_inserter(effects->springs),
                       [&](const EffectLabel& chain) {
                         return !chain.actor.empty() || actor.name == script.roles[0].name;
                       });
  const Character& character = actor.character->character;
  actor.has_springs = SecondaryMotion::is_needed(character, effects->of(actor.name));
  if (actor.has_springs)
    bake_clip_springs(actor.retargeted.motion, character, effects->of(actor.name));
}

}  // namespace

RecipeResult run_edits(const Recipe& recipe, const RecipeHooks& hooks,
                       const formats::TomlFile& file, Library& library) {
  check_edit_recipe(recipe);
  hooks.progress("editing", 0);
  Script read = read_script(file, library);
  std::ranges::for_each(read.inputs, formats::note_input);
  const std::vector<std::size_t> chosen = chosen_roles(recipe, read);
  RecipeResult result{{recipe.take}};
  std::vector<bool> swings;
  for (Role& role : read.roles) swings.push_back(std::exchange(role.has_physics, false));
  for (const std::size_t r : chosen) {
    result.take.performances.push_back({{read.roles[r].name}});
    for (const Prop& prop : read.roles[r].props) {
      const auto name_of = [](const PropPerformance& one) { return one.prop.name; };
      if (std::ranges::count(result.take.props, prop.name, name_of) == 0)
        result.take.props.push_back({prop});
    }
  }
  result.take.file.take.rate = read.rate;
  result.take.media = read.media;
  if (!hooks.on_subjects(result.take)) return result;

  hooks.progress("editing", 0.5);
  const Film film = make_film(std::move(read), {recipe.free_arms, recipe.rate});
  const Script& script = film.script;
  if (!film.frames[0].empty() || film.players.size() > script.roles.size())
    spdlog::warn("{}: its objects, cameras and crowds are left out; `sinew edit` writes them",
                 recipe.take.string());
  const FrameRange frames =
      frames_of(recipe.range.value_or(NumberedRange()), script.start.value_or(TakeStart{0}),
                script.rate, film.frames.size(), recipe.take);
  result.take.media = media_after(script.media, frames.begin / script.rate);
  for (const std::size_t r : chosen) {
    const Role& role = script.roles[r];
    ActorResult& actor = result.actors.emplace_back(role.name);
    actor.source.performer = named_character(role.motion.skeleton);
    actor.character = role.file;
    actor.retargeted.scale = role.scale;
    const Motion whole = film.motion(film.players[r]);
    actor.retargeted.motion = reframed(whole, recipe, frames);
    if (swings[r]) bake_edit_springs(recipe, script, actor);
    const Motion& carrier = role.group == r ? whole : film.motion(film.players[role.group]);
    for (Motion& prop : animate::prop_motions(carrier, script.roles[role.group].props))
      actor.retargeted.props.push_back(reframed(std::move(prop), recipe, frames));
  }
  result.findings = film.findings();
  for (const auto& [time_s, text] : script.marks) {
    result.marks.push_back(
        {film_time(script.layout.bullet_times, time_s) - frames.begin / script.rate, text});
  }
  return result;
}

RecipeResult run_source(const Recipe& recipe, const RecipeHooks& hooks) {
  if (!is_edit_file(recipe.take)) return run_recipe(recipe, hooks);
  Library library(recipe);
  return run_edits(recipe, hooks, formats::TomlFile(recipe.take), library);
}

}  // namespace sinew::pipeline::edits
