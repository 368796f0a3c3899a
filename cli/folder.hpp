#pragma once

#include "cli/jobs.hpp"
#include "cli/take_options.hpp"

namespace sinew::cli {

// How a command treats a folder in place of a take.
struct FolderRules {
  std::function<bool(const std::filesystem::path&)> reads;
  std::function<bool(const std::filesystem::path&)> writes;
  // Those that it writes, for a message.
  std::string output_names;
  // Where -o names only a folder. A take whose own is written keeps it, if `keeps_extension`.
  std::string extension;
  bool keeps_extension = false;
  // Whether outputs are named after a take's actors and props.
  bool per_actor = true;
  // Those of the command's own options.
  std::vector<std::filesystem::path> inputs;
};

void check_output_name(const std::filesystem::path& output, const FolderRules& rules);

// The job of one take, whose output's folder is made for it. `work` hears whether it is only to
// list its outputs.
Job job_for(const std::string& name, const std::filesystem::path& output, bool per_actor,
            const std::function<Findings(bool lists_outputs)>& work);

// Does the work on the call's take, or on each take in and below its folder.
void for_each_take(const TakeCall& call, const FolderRules& rules,
                   const std::function<Findings(const TakeCall&)>& work);

// The same for a command with options of its own.
template <class Call>
void for_each_take(const Call& call, const FolderRules& rules, Findings (*work)(const Call&)) {
  for_each_take(call, rules, [&](const TakeCall& one) {
    Call own = call;
    static_cast<TakeCall&>(own) = one;
    return work(own);
  });
}

}  // namespace sinew::cli
