#include <fmt/core.h>

#include <iostream>

#include "cli/commands.hpp"
#include "cli/files/take_call.hpp"
#include "pipeline/offline/load_motion.hpp"
#include "report/retarget_report.hpp"

namespace sinew::cli {
namespace {

struct RetargetCall : TakeCall {
  std::vector<std::string> characters;
  std::vector<std::string> bones;
  double fps = 0;
  pipeline::ClipExport written;
};

pipeline::JobResult retarget(const TakeCall& call, pipeline::ClipExport settings) {
  settings.output = call.output;
  Progress progress("retargeting");
  report::RetargetReport report;
  std::string summary;
  pipeline::ExportHooks hooks{shown_on(progress), call.only_lists};
  hooks.before_writing = [&](const pipeline::ActorResult& actor) {
    const Motion& motion = actor.retargeted.motion;
    summary = fmt::format("{} frames at {:.5g} Hz on {}", motion.frames.size(), motion.rate.hz(),
                          actor.character->character.name);
    if (!call.report.empty()) report.add(actor);
  };
  hooks.written = [&](const pipeline::WrittenClip& clip) {
    if (clip.keys && settings.tolerance_mm > 0)
      summary += fmt::format(", with {} of {} keys", clip.keys->kept, clip.keys->before);
    std::cout << clip.path.string() << ": " << summary << '\n';
    if (!call.report.empty()) report.add(clip);
  };
  std::vector<pipeline::Finding> findings;
  hooks.judged = [&](std::span<const pipeline::Finding> all) {
    findings.assign(all.begin(), all.end());
  };
  pipeline::JobResult result = pipeline::export_clips(call.recipe, settings, hooks);
  report.write(call.report, call.recipe.take, findings);
  return result;
}

void add_retarget_inputs(CLI::App& command, RetargetCall& call) {
  pipeline::Recipe& recipe = call.recipe;
  command
      .add_option("motion", recipe.take,
                  "A BVH file, an animated glTF or FBX, a marker take, an edit file, or a folder")
      ->required();
  command.add_option("partners", recipe.more_takes,
                     "Further motions that were shot together with it, in one world");
  add_floor_option(command, recipe);
  add_repeated_option(
      command, "--character", call.characters, "[NAME=]FILE",
      "A glTF, GLB, VRM, FBX or BVH file, or a built-in character; NAME= for one actor");
  add_repeated_option(command, "--bones", call.bones, "[NAME=]FILE.toml",
                      "Overrides what is guessed of the character's bones");
  command.add_option("--source-bones", recipe.source_bones, "The same for the motion's bones")
      ->type_name("FILE.toml");
  command
      .add_option("--clip", recipe.clip,
                  "Which clip of an animated character; the last if not given")
      ->type_name("NAME");
  add_actor_option(command, recipe);
  add_subject_option(command, recipe);
  add_repair_options(command, recipe);
  add_prop_option(command, recipe.props);
  add_up_option(command, recipe.up);
  add_body_options(command, recipe);
  add_mirror_option(command, recipe);
}

void add_retarget_outputs(CLI::App& command, RetargetCall& call) {
  pipeline::ClipExport& written = call.written;
  command
      .add_option("-o,--output", call.output,
                  "A .glb, .vrm, .vrma, .fbx or .bvh file; {actor} in its name gives one per actor")
      ->required();
  command
      .add_option("--clip-name", written.clip_name,
                  "The new clip's name; the motion's if not given")
      ->type_name("NAME");
  command
      .add_option("--tolerance", written.tolerance_mm,
                  "Keep few keys, with no joint or skin 3 cm from it straying further than this")
      ->type_name("MM")
      ->check(number_within(0, pipeline::kMostToleranceMm));
  command.add_option("--fps", call.fps, "Resample to this rate, such as 30 or 29.97")
      ->type_name("RATE")
      ->check(number_within(1, pipeline::kHighestClipRate));
  CLI::Option* root_motion = command.add_flag_callback(
      "--root-motion", [&written] { written.travel.travel = Travel::kOnRoot; },
      "Put travel and heading on the root bone");
  command
      .add_flag_callback(
          "--in-place", [&written] { written.travel.travel = Travel::kRemoved; },
          "Remove travel and heading")
      ->excludes(root_motion);
  command.add_flag("--at-origin", written.travel.at_origin, "Start at the origin, facing +Z");
  command.add_flag("--climb", written.travel.climbs,
                   "Count the height of stairs as travel, with --root-motion or --in-place");
  command.add_flag("--events", written.events,
                   "List contacts and marks, as for footsteps, in NAME.events.json and in a GLB");
  command.add_flag("--curves", written.curves, "Key contacts and marks as curves of 0 and 1");
  command.add_flag("--free-arms", call.recipe.free_arms,
                   "Only copy the arms' directions: keep no touch, and let them enter the body");
  command.add_flag_callback(
      "--no-mesh", [&written] { written.mesh = false; }, "Write FBX with the skeleton alone");
  add_no_media_option(command, written.media);
  command.add_flag("--together", written.together,
                   "Write all actors and props into one .glb or .fbx file");
  command.add_flag("--physics", call.recipe.physics, "Bake the swing of hair, tails and skirts");
  add_effects_option(command, call.recipe.effects);
  add_report_option(command, call.report);
}

}  // namespace

void add_retarget(CLI::App& command) {
  const auto call = std::make_shared<RetargetCall>();
  add_retarget_inputs(command, *call);
  add_retarget_outputs(command, *call);
  command.callback([call] {
    if (call->characters.empty() && !pipeline::is_edit_file(call->recipe.take))
      throw CLI::RequiredError("--character");
    call->recipe.last_step = pipeline::Step::kRetarget;
    call->recipe.characters = pipeline::by_actor("--character", call->characters);
    call->recipe.bones = pipeline::by_actor("--bones", call->bones);
    call->recipe.rate = call->fps;
    for_each_take(*call, pipeline::clip_rules(),
                  [&](const TakeCall& one) { return retarget(one, call->written); });
  });
}

}  // namespace sinew::cli
