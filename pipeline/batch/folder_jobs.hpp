#pragma once

#include "pipeline/batch/jobs.hpp"

namespace sinew::pipeline {

// How a command treats a folder in place of a take.
struct FolderRules {
  std::function<bool(const std::filesystem::path&)> reads;
  std::function<bool(const std::filesystem::path&)> writes;
  // Those that it writes, for a message.
  std::string output_names;
  // Where the output is only a folder. A take whose own is written keeps it, if `keeps_extension`.
  std::string extension;
  bool keeps_extension = false;
  // Whether outputs are named after a take's actors and props.
  bool per_actor = true;
};

// Throws WrongSettings.
void check_output_name(const std::filesystem::path& output, const FolderRules& rules);

using TakeJob = std::function<JobResult(const Recipe& recipe, const std::filesystem::path& output,
                                        bool only_lists)>;

// Follows the recipe for each take in and below the folder that it names. `output` is a folder, or
// has {take} in it. `progress` hears the share of the takes that are done.
std::vector<JobResult> run_folder(const Recipe& recipe, const std::filesystem::path& output,
                                  const FolderRules& rules, const TakeJob& work,
                                  const std::function<void(double)>& progress);

}  // namespace sinew::pipeline
