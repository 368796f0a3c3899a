#include <fmt/core.h>

#include <iostream>

#include "cli/commands.hpp"
#include "cli/files/take_call.hpp"
#include "formats/file.hpp"
#include "formats/output/run_files.hpp"
#include "pipeline/offline/describe_result.hpp"
#include "report/clean_report.hpp"

namespace sinew::cli {
namespace {

// Empty for C3D, which alone has a place of its own for it.
std::filesystem::path filled_list_of(std::filesystem::path output) {
  return extension_of(output) == ".c3d" ? std::filesystem::path() : output.concat(".filled.json");
}

JobResult clean(const TakeCall& call) {
  const std::filesystem::path filled_list = filled_list_of(call.output);
  plan_output(call.output);
  plan_output(filled_list);
  plan_input(call.recipe.take);
  Progress progress("cleaning");
  RecipeHooks hooks = shown_on(progress);
  hooks.keeps_steps = extension_of(call.report) == ".html";
  const RecipeResult result = run_recipe(call.recipe, hooks);
  write_marker_file(call.output, result.take.file);
  if (!filled_list.empty()) write_filled_list(filled_list, result.take.file);
  log_result(result);
  JobResult summary = summarise(result, {call.output});
  std::cout << fmt::format("{}: {} repairs, {} places to check\n", call.output.string(),
                           summary.repairs, summary.places);
  write_clean_report(call.report, call.recipe, result, call.output);
  return summary;
}

}  // namespace

void add_clean(CLI::App& command) {
  const auto call = std::make_shared<TakeCall>();
  Recipe& recipe = call->recipe = {.last_step = Step::kClean, .clean = WhenToClean::kAlways};
  command.add_option("take", recipe.take, "Markers, or a folder of takes")->required();
  command.add_option("-o,--output", call->output, "A .c3d, .trc or .csv file, or a folder")
      ->required();
  add_corrections_option(command, recipe);
  command
      .add_option("--smooth", recipe.marker_cutoff_hz,
                  "Also low-pass filter the markers at this cutoff, except at impacts")
      ->type_name("HZ")
      ->check(number_within(1, 1000));
  command.add_option("--max-gap", recipe.longest_gap_s, "Leave longer gaps open")
      ->type_name("SECONDS")
      ->check(number_within(0, 3600))
      ->capture_default_str();
  add_subject_option(command, recipe);
  add_up_option(command, recipe.up);
  add_report_option(command, call->report);
  command.callback([call] {
    for_each_take(*call, {is_marker_file, is_marker_output, kMarkerOutputs, ".c3d", true, false},
                  clean);
  });
}

}  // namespace sinew::cli
