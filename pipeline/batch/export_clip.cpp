#include "pipeline/batch/export_clip.hpp"

#include <spdlog/spdlog.h>

#include <utility>

#include "formats/file.hpp"
#include "formats/output/run_files.hpp"
#include "pipeline/offline/describe_result.hpp"
#include "pipeline/offline/output_names.hpp"

namespace sinew::pipeline {
namespace {

void warn_of_unused_settings(const Recipe& recipe, const ClipExport& settings,
                             const ActorResult& actor, const std::filesystem::path& path) {
  const Character& character = actor.character->character;
  if (!actor.has_springs && (recipe.physics || !recipe.effects.empty())) {
    spdlog::warn("{} has no spring bones, and no --effects file names any for {}", character.name,
                 actor.name);
  }
  if (settings.travel != Travel::kOnRoot) return;
  if (formats::extension_of(path) == ".bvh" || formats::extension_of(path) == ".vrma") {
    spdlog::warn("{}: only the hips move in this format, so they keep the travel", path.string());
  } else if (root_bone(character) == kNoJoint) {
    spdlog::warn("{} has no bone above its hips, so they keep the travel", character.name);
  }
}

SaveMotionOptions saving_of(const Recipe& recipe, const ClipExport& settings, ActorResult& actor) {
  SaveMotionOptions saving{settings.clip_name, settings.travel, settings.tolerance_mm / 1000};
  saving.file.mesh = settings.mesh;
  if (saving.clip_name.empty())
    saving.clip_name = actor.source.clip.empty() ? recipe.take.stem().string() : actor.source.clip;
  saving.props = std::move(actor.retargeted.props);
  return saving;
}

}  // namespace

FolderRules clip_rules() {
  using Path = const std::filesystem::path&;
  return {[](Path path) { return formats::is_marker_file(path) || is_motion_file(path); },
          [](Path path) {
            return formats::is_clip_file(path) || formats::extension_of(path) == ".bvh";
          },
          ".glb, .vrm, .vrma, .fbx or .bvh", ".glb"};
}

JobResult export_clips(const Recipe& recipe, const ClipExport& settings, ExportHooks hooks) {
  check_output_name(settings.output, clip_rules());
  TakeOutputs outputs(recipe.take, settings.output, hooks.only_lists);
  const std::string format = formats::extension_of(settings.output);
  if (!settings.mesh && format != ".fbx") throw WrongSettings("--no-mesh is for FBX output");
  if (settings.tolerance_mm > 0 && format == ".bvh")
    spdlog::warn("BVH has every frame, so --tolerance changes nothing");

  if (settings.together && (!holds_cast(settings.output) || has_actor_field(settings.output)))
    throw WrongSettings("--together writes one .glb or .fbx file, with no {actor} in its name");
  for (const std::filesystem::path& path : recipe.more_takes) {
    if (!hooks.only_lists) formats::plan_input(path);
  }
  std::vector<std::filesystem::path> paths;
  hooks.recipe.on_subjects = [&](const Take& take) {
    if (settings.together) {
      outputs.add(settings.output);
      paths.assign(take.performances.size(), settings.output);
      return !hooks.only_lists;
    }
    paths = outputs.add_actors(take);
    for (const std::filesystem::path& path : paths) {
      if (holds_props(path)) continue;
      for (const PropPerformance& one : take.props)
        outputs.add(prop_file_beside(path, one.prop.name));
    }
    return !hooks.only_lists;
  };
  RecipeResult result = run_recipe(recipe, hooks.recipe);
  log_result(result);
  hooks.judged(result.findings);
  std::vector<CastMotion> cast;
  for (std::size_t a = 0; a < result.actors.size(); ++a) {
    ActorResult& actor = result.actors[a];
    warn_of_unused_settings(recipe, settings, actor, paths[a]);
    hooks.before_writing(actor);
    const SaveMotionOptions saving = saving_of(recipe, settings, actor);
    Motion& motion = actor.retargeted.motion;
    if (!settings.together) {
      hooks.written({paths[a], save_motion(paths[a], *actor.character, std::move(motion), saving)});
      continue;
    }
    cast.push_back({actor.name, actor.character.get(), std::move(motion)});
    if (cast.size() < result.actors.size()) continue;
    save_motions_together(paths[a], std::exchange(cast, {}), saving);
    hooks.written({paths[a]});
  }
  return summarise(result, outputs.all());
}

}  // namespace sinew::pipeline
