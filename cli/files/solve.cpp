#include <fmt/core.h>

#include <iostream>

#include "cli/commands.hpp"
#include "cli/files/take_call.hpp"
#include "core/props/prop_take.hpp"
#include "formats/file.hpp"
#include "formats/tables/joint_angles.hpp"
#include "pipeline/export/deliver_media.hpp"
#include "pipeline/export/output_names.hpp"
#include "pipeline/offline/verdict/describe_result.hpp"
#include "report/solve_report.hpp"

namespace sinew::cli {
namespace {

pipeline::JobResult solve(const TakeCall& call) {
  pipeline::TakeOutputs outputs(call.recipe.take, call.output, call.only_lists);
  Progress progress("solving");
  pipeline::RecipeHooks hooks = shown_on(progress);
  hooks.on_subjects = [&](const pipeline::Take& take) {
    outputs.add_actors(take);
    for (const PropPerformance& one : take.props) {
      std::filesystem::path path = pipeline::output_for(call.output, take, one.prop);
      outputs.add(formats::extension_of(path) == ".mot" ? path.replace_extension(".csv") : path);
    }
    return !call.only_lists;
  };
  const pipeline::RecipeResult result = pipeline::run_recipe(call.recipe, hooks);
  if (call.only_lists) return pipeline::summarise(result, outputs.all());
  pipeline::log_result(result);
  auto output = outputs.all().begin();
  for (const pipeline::ActorResult& actor : result.actors) {
    formats::write_motion(*output, actor.solved.motion);
    std::cout << fmt::format("{}: {} frames, {:.1f} mm from the markers on average\n", *output++,
                             actor.solved.motion.frames.size(), 1000 * actor.quality.mean_residual);
  }
  const Motion& first = result.actors[0].solved.motion;
  for (const PropPerformance& one : result.take.props) {
    formats::write_motion(*output, prop_motion(one, first, call.recipe.live));
    std::cout << fmt::format("{}: seen in {} of {} frames\n", *output++, one.frames_tracked(),
                             one.frames.size());
  }
  if (formats::extension_of(call.output) == ".bvh")
    pipeline::refer_to_media(result.take.media, outputs.all()[0]);
  advise_on_opensim_axes(call.output, result.take);
  report::write_solve_report(call.report, result, outputs.all(), call.recipe.live);
  return pipeline::summarise(result, outputs.all());
}

}  // namespace

void add_solve(CLI::App& command) {
  const auto call = std::make_shared<TakeCall>();
  pipeline::Recipe& recipe = call->recipe;
  constexpr const char* kOutputs = ".bvh, .csv or .mot";
  add_take_options(command, *call, kOutputs);
  add_subject_option(command, recipe);
  add_repair_options(command, recipe);
  add_prop_option(command, recipe.props);
  add_floor_option(command, recipe);
  command.add_flag("--live", recipe.live,
                   "Write what a viewer would have shown, with no look ahead");
  command.add_flag_callback(
      "--no-smooth", [&recipe] { recipe.smooth = false; }, "Leave out the smoothing");
  command.callback([call] {
    for_each_take(*call, {formats::is_marker_file, formats::is_motion_output, kOutputs, ".bvh"},
                  solve);
  });
}

}  // namespace sinew::cli
