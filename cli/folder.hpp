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
};

void check_output_name(const std::filesystem::path& output, const FolderRules& rules);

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
