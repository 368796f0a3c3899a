#pragma once

#include "cli/options.hpp"
#include "cli/progress.hpp"
#include "pipeline/batch/folder_jobs.hpp"

// What the commands that follow a recipe have in common.
namespace sinew::cli {

struct TakeCall {
  pipeline::Recipe recipe;
  std::filesystem::path output;
  std::filesystem::path report;
  // Only read the take, and give the names of the files that would be written.
  bool only_lists = false;
};

void add_actor_option(CLI::App& command, pipeline::Recipe& recipe);
void add_subject_option(CLI::App& command, pipeline::Recipe& recipe);
void add_range_option(CLI::App& command, std::optional<pipeline::NumberedRange>& range);
void add_no_media_option(CLI::App& command, bool& media);
void add_corrections_option(CLI::App& command, pipeline::Recipe& recipe);
// Adds --template and --marker-set.
void add_body_options(CLI::App& command, pipeline::Recipe& recipe);
void add_floor_option(CLI::App& command, pipeline::Recipe& recipe);
void add_mirror_option(CLI::App& command, pipeline::Recipe& recipe);
// Adds --clean, --corrections and --range.
void add_repair_options(CLI::App& command, pipeline::Recipe& recipe);
// Adds the take, --actor, --up, --report, those of the body, and the option that it returns, -o.
CLI::Option* add_take_options(CLI::App& command, TakeCall& call, const std::string& outputs);

// Hooks that show how far the work is.
pipeline::RecipeHooks shown_on(Progress& progress);

// Does the work on the call's take, or on each take in and below its folder.
void for_each_take(const TakeCall& call, const pipeline::FolderRules& rules,
                   const std::function<pipeline::JobResult(const TakeCall&)>& work);

// Prints them, those most in need of a look first, and writes the report. Then it throws if any
// failed.
void conclude_jobs(std::vector<pipeline::JobResult> results, const std::filesystem::path& report,
                   const std::string& title,
                   const nlohmann::ordered_json& more = nlohmann::ordered_json::object());

// A MOT has Y up, as OpenSim needs. The markers of a take with another axis up must be turned too.
void advise_on_opensim_axes(const std::filesystem::path& output, const pipeline::Take& take);

}  // namespace sinew::cli
