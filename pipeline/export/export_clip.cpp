#include "pipeline/export/export_clip.hpp"

#include <spdlog/spdlog.h>

#include <utility>

#include "formats/file.hpp"
#include "formats/output/run_files.hpp"
#include "formats/paths.hpp"
#include "pipeline/export/deliver_media.hpp"
#include "pipeline/export/output_names.hpp"
#include "pipeline/offline/verdict/describe_result.hpp"

namespace sinew::pipeline {
namespace {

void warn_of_unused_settings(const Recipe& recipe, const ClipExport& settings,
                             const ActorResult& actor, const std::filesystem::path& path) {
  const Character& character = actor.character->character;
  if (!actor.has_springs && (recipe.physics || !recipe.effects.empty())) {
    spdlog::warn("{} has no spring bones, and no --effects file names any for {}", character.name,
                 actor.name);
  }
  if (settings.travel.travel != Travel::kOnRoot) return;
  if (!holds_root(path)) {
    spdlog::warn("{}: only the hips move in this format, so they keep the travel", path.string());
  } else if (character.bones.empty() && root_bone(character) == kNoJoint) {
    spdlog::warn("{} has no bone above its hips, so they keep the travel", character.name);
  }
}

void check_export(const ClipExport& settings) {
  check_output_name(settings.output, clip_rules());
  const std::string format = formats::extension_of(settings.output);
  if (!settings.mesh && format != ".fbx") throw WrongSettings("--no-mesh is for FBX output");
  if (settings.tolerance_mm > 0 && format == ".bvh")
    spdlog::warn("BVH has every frame, so --tolerance changes nothing");
  if (settings.together && (!holds_cast(settings.output) || has_actor_field(settings.output)))
    throw WrongSettings("--together writes one .glb or .fbx file, with no {actor} in its name");
  if (settings.curves && !holds_root(settings.output))
    throw WrongSettings("--curves is for GLB, VRM and FBX output; any output can have --events");
  if (settings.travel.climbs && settings.travel.travel == Travel::kOnHips)
    throw WrongSettings("--climb goes with --root-motion or --in-place");
}

// Gives each actor's.
std::vector<std::filesystem::path> plan_clips(const Take& take, const ClipExport& settings,
                                              TakeOutputs& outputs) {
  if (settings.together) outputs.add(settings.output);
  const std::vector<std::filesystem::path> paths =
      settings.together ? std::vector{settings.output} : outputs.add_actors(take);
  for (const std::filesystem::path& path : paths) {
    if (settings.events) outputs.add(events_beside(path));
    if (holds_props(path)) continue;
    for (const PropPerformance& one : take.props)
      outputs.add(prop_file_beside(path, one.prop.name));
  }
  if (settings.media) {
    for (const std::filesystem::path& path : media_outputs(take.media, paths.at(0)))
      outputs.add(path);
  }
  for (const std::string& path : outputs.all()) {
    if (!settings.replaces && formats::is_there(path))
      throw formats::FileError(path, "it is there already");
  }
  return settings.together ? std::vector(take.performances.size(), settings.output) : paths;
}

SaveMotionOptions saving_of(const Recipe& recipe, const ClipExport& settings, ActorResult& actor) {
  SaveMotionOptions saving{settings.clip_name, settings.travel, settings.tolerance_mm / 1000};
  saving.file.mesh = settings.mesh;
  saving.events = settings.events;
  saving.curves = settings.curves;
  if (saving.clip_name.empty())
    saving.clip_name = actor.source.clip.empty() ? source_name(recipe.take) : actor.source.clip;
  saving.props = std::move(actor.retargeted.props);
  return saving;
}

}  // namespace

std::string source_name(const std::filesystem::path& take) {
  const std::filesystem::path stem = take.stem();
  return is_edit_file(take) && stem.extension() == ".edits" ? stem.stem() : stem;
}

FolderRules clip_rules() {
  using Path = const std::filesystem::path&;
  return {[](Path path) { return formats::is_marker_file(path) || is_motion_file(path); },
          [](Path path) {
            return formats::is_clip_file(path) || formats::extension_of(path) == ".bvh";
          },
          ".glb, .vrm, .vrma, .fbx or .bvh", ".glb"};
}

JobResult export_clips(Recipe recipe, const ClipExport& settings, ExportHooks hooks) {
  check_export(settings);
  TakeOutputs outputs(recipe.take, settings.output, hooks.only_lists);
  for (const std::filesystem::path& path : recipe.more_takes) {
    if (!hooks.only_lists) formats::plan_input(path);
  }
  recipe.leaves_belt = settings.travel.travel == Travel::kOnRoot;
  std::vector<std::filesystem::path> paths;
  hooks.recipe.on_subjects = [&](const Take& take) {
    paths = plan_clips(take, settings, outputs);
    return !hooks.only_lists;
  };
  RecipeResult result = hooks.run(recipe, hooks.recipe);
  log_result(result);
  hooks.judged(result.findings);
  std::vector<CastMotion> cast;
  std::vector<Motion> props;
  for (std::size_t a = 0; a < result.actors.size(); ++a) {
    ActorResult& actor = result.actors[a];
    warn_of_unused_settings(recipe, settings, actor, paths[a]);
    hooks.before_writing(actor);
    SaveMotionOptions saving = saving_of(recipe, settings, actor);
    saving.marks = result.marks;
    Motion& motion = actor.retargeted.motion;
    if (a == 0) {
      deliver_media(settings.media ? result.take.media : std::vector<formats::Medium>(), paths[0],
                    motion.start, static_cast<double>(motion.frames.size()) / motion.rate);
    }
    if (!settings.together) {
      hooks.written({paths[a], save_motion(paths[a], *actor.character, std::move(motion), saving)});
      continue;
    }
    cast.push_back({actor.name, actor.character.get(), std::move(motion)});
    for (Motion& prop : saving.props) {
      const auto name_of = [](const Motion& one) { return one.skeleton[0].name; };
      if (std::ranges::count(props, name_of(prop), name_of) == 0) props.push_back(std::move(prop));
    }
    if (cast.size() < result.actors.size()) continue;
    saving.props = std::exchange(props, {});
    save_motions_together(paths[a], std::exchange(cast, {}), saving);
    hooks.written({paths[a]});
  }
  return summarise(result, outputs.all());
}

}  // namespace sinew::pipeline
