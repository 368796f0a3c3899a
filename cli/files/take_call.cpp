#include "cli/files/take_call.hpp"

#include <spdlog/spdlog.h>

#include <iostream>

#include "formats/file.hpp"
#include "formats/output/run_files.hpp"
#include "report/ranking.hpp"
#include "report/verdict_report.hpp"

namespace sinew::cli {

void add_actor_option(CLI::App& command, pipeline::Recipe& recipe) {
  command.add_option("--actor", recipe.actor, "Take only this actor of several")->type_name("NAME");
}

void add_subject_option(CLI::App& command, pipeline::Recipe& recipe) {
  add_repeated_option(command, "--subject", recipe.subjects, "ACTOR.toml",
                      "An actor from `sinew subject`; repeat for several");
}

void add_range_option(CLI::App& command, std::optional<pipeline::NumberedRange>& range) {
  command
      .add_option_function<std::string>(
          "--range", [&range](const std::string& text) { range = pipeline::parse_range(text); },
          "Only these frames, as the file numbers them or in timecode, with both ends")
      ->type_name("FIRST:LAST")
      ->check([](const std::string& text) {
        return pipeline::parse_range(text)
                   ? ""
                   : "a range is two frames in order, as in 100:250 or 10:00:01:00-10:00:05:12";
      });
}

void add_no_media_option(CLI::App& command, bool& media) {
  command.add_flag_callback(
      "--no-media", [&media] { media = false; }, "Leave the take's sound and video out");
}

void add_corrections_option(CLI::App& command, pipeline::Recipe& recipe) {
  command
      .add_option("--corrections", recipe.corrections,
                  "Repairs that a person asks for; TAKE.corrections.toml if that exists")
      ->type_name("FILE.toml");
}

void add_body_options(CLI::App& command, pipeline::Recipe& recipe) {
  command
      .add_option(
          "--template", recipe.skeleton_template,
          "A skeleton that is not the human one: a template, or a character whose rig is taken")
      ->type_name("FILE");
  add_repeated_option(command, "--marker-set", recipe.marker_sets, "SET.toml",
                      "A marker set of your own");
}

void add_floor_option(CLI::App& command, pipeline::Recipe& recipe) {
  command
      .add_option("--floor", recipe.floor_m,
                  "The floor's height along the up axis, instead of the one that is found")
      ->type_name("METRES")
      ->check(number_within(-1000, 1000));
}

void add_mirror_option(CLI::App& command, pipeline::Recipe& recipe) {
  command.add_flag("--mirror", recipe.mirror, "Reverse a level axis, for a take that is mirrored");
}

void add_repair_options(CLI::App& command, pipeline::Recipe& recipe) {
  command.add_flag_callback(
      "--clean", [&recipe] { recipe.clean = pipeline::WhenToClean::kAlways; },
      "Repair swaps, spikes and gaps first, as `sinew clean` does");
  add_corrections_option(command, recipe);
  add_range_option(command, recipe.range);
}

CLI::Option* add_take_options(CLI::App& command, TakeCall& call, const std::string& outputs) {
  command
      .add_option("take", call.recipe.take,
                  "Markers, with or without names, as C3D, TRC, CSV, TSV or a recorded take")
      ->required();
  add_actor_option(command, call.recipe);
  add_up_option(command, call.recipe.up);
  add_body_options(command, call.recipe);
  add_mirror_option(command, call.recipe);
  add_report_option(command, call.report);
  return command
      .add_option("-o,--output", call.output,
                  "The " + outputs + " file to write; {actor} in its name gives one per actor")
      ->required();
}

pipeline::RecipeHooks shown_on(Progress& progress) {
  return {.progress = [&progress](const char* task, double share) { progress.show(task, share); }};
}

void for_each_take(const TakeCall& call, const pipeline::FolderRules& rules,
                   const std::function<pipeline::JobResult(const TakeCall&)>& work) {
  formats::plan_output(call.report);
  if (std::error_code absent; !is_directory(call.recipe.take, absent)) {
    pipeline::check_output_name(call.output, rules);
    report::reporting_refusal(call.report, [&] { work(call); });
    return;
  }
  if (!call.recipe.more_takes.empty())
    throw pipeline::WrongSettings("a folder cannot be given together with other motions");
  const auto work_on_one = [&](const pipeline::Recipe& recipe, const std::filesystem::path& output,
                               bool only_lists) { return work({recipe, output, {}, only_lists}); };
  Progress progress("takes");
  conclude_jobs(pipeline::run_folder(call.recipe, call.output, rules, work_on_one,
                                     [&](double share) { progress.show(share); }),
                call.report, "Takes in " + call.recipe.take.string());
}

void conclude_jobs(std::vector<pipeline::JobResult> results, const std::filesystem::path& report,
                   const std::string& title, const nlohmann::ordered_json& more) {
  report::rank_takes(results);
  std::cout << report::ranking_text(results);
  report::write_ranking(report, title, results, more);
  if (const auto failed = std::ranges::count_if(results, &pipeline::JobResult::failed); failed > 0)
    throw std::runtime_error(fmt::format("{} of {} takes failed", failed, results.size()));
}

void advise_on_opensim_axes(const std::filesystem::path& output, const pipeline::Take& take) {
  if (formats::extension_of(output) != ".mot" || take.up == UpAxis::kPlusY) return;
  spdlog::info(
      "the MOT has +Y up; `sinew convert {} OUT.trc --from-up={} --up Y` gives markers in its axes",
      take.path.string(), to_string(take.up));
}

}  // namespace sinew::cli
