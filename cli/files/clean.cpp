#include <fmt/core.h>

#include <iostream>

#include "cli/commands.hpp"
#include "cli/files/take_call.hpp"
#include "formats/file.hpp"
#include "formats/output/run_files.hpp"
#include "pipeline/export/deliver_media.hpp"
#include "pipeline/offline/verdict/describe_result.hpp"
#include "report/clean_report.hpp"

namespace sinew::cli {
namespace {

// Empty for C3D, which alone has a place of its own for it.
std::filesystem::path filled_list_of(std::filesystem::path output) {
  return formats::extension_of(output) == ".c3d" ? std::filesystem::path()
                                                 : output.concat(".filled.json");
}

pipeline::JobResult clean(const TakeCall& call) {
  const std::filesystem::path filled_list = filled_list_of(call.output);
  formats::plan_output(call.output);
  formats::plan_output(filled_list);
  formats::plan_input(call.recipe.take);
  Progress progress("cleaning");
  pipeline::RecipeHooks hooks = shown_on(progress);
  hooks.keeps_steps = formats::extension_of(call.report) == ".html";
  const pipeline::RecipeResult result = pipeline::run_recipe(call.recipe, hooks);
  formats::write_marker_file(call.output, result.take.file);
  pipeline::refer_to_media(result.take.media, call.output);
  if (!filled_list.empty()) report::write_filled_list(filled_list, result.take.file);
  pipeline::log_result(result);
  pipeline::JobResult summary = pipeline::summarise(result, {call.output});
  std::cout << fmt::format("{}: {} repairs, {} places to check\n", call.output.string(),
                           summary.repairs, summary.places);
  report::write_clean_report(call.report, call.recipe, result, call.output);
  return summary;
}

}  // namespace

void add_clean(CLI::App& command) {
  const auto call = std::make_shared<TakeCall>();
  pipeline::Recipe& recipe =
      call->recipe = {.last_step = pipeline::Step::kClean, .clean = pipeline::WhenToClean::kAlways};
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
  add_body_options(command, recipe);
  add_report_option(command, call->report);
  command.callback([call] {
    for_each_take(*call,
                  {formats::is_marker_file, formats::is_marker_output, formats::kMarkerOutputs,
                   ".c3d", true, false},
                  clean);
  });
}

}  // namespace sinew::cli
