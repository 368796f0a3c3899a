#include "cli/folder.hpp"

#include <map>
#include <set>

#include "core/text/letters.hpp"
#include "formats/file.hpp"

namespace sinew::cli {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kTakeField = "{take}";

std::vector<fs::path> takes_below(const fs::path& folder, const fs::path& outputs,
                                  const FolderRules& rules) {
  std::vector<fs::path> takes;
  std::error_code ignored;
  for (fs::recursive_directory_iterator entry(folder), end; entry != end; ++entry) {
    const fs::path& path = entry->path();
    if (path.filename().string().starts_with('.') || equivalent(path, outputs, ignored)) {
      entry.disable_recursion_pending();
    } else if (!entry->is_directory(ignored) && rules.reads(path)) {
      takes.push_back(path.lexically_relative(folder));
    }
  }
  if (takes.empty()) throw FileError(folder, "there is no take in this folder");
  std::ranges::sort(takes);
  return takes;
}

// walk.c3d and walk.trc become walk-c3d and walk-trc.
std::vector<std::string> distinct_stems(const std::vector<fs::path>& takes) {
  std::map<std::string, int> counts;
  const auto stem_of = [](fs::path take) { return take.replace_extension().string(); };
  for (const fs::path& take : takes) ++counts[lower_case(stem_of(take))];
  std::vector<std::string> stems;
  for (const fs::path& take : takes) {
    const bool shared = counts[lower_case(stem_of(take))] > 1;
    stems.push_back(stem_of(take) + (shared ? "-" + take.extension().string().substr(1) : ""));
  }
  return stems;
}

}  // namespace

void check_output_name(const fs::path& output, const FolderRules& rules) {
  if (!rules.writes(output)) throw CLI::ValidationError("--output", "it is " + rules.output_names);
}

void for_each_take(const TakeCall& call, const FolderRules& rules,
                   const std::function<Findings(const TakeCall&)>& work) {
  if (std::error_code absent; !is_directory(call.take, absent)) {
    check_output_name(call.output, rules);
    work(call);
    return;
  }
  if (!call.corrections.empty() || !call.range.empty())
    throw CLI::ValidationError("--corrections and --range are for one take; see `sinew batch`");
  check_folder(call.report);
  const std::string pattern = call.output.string();
  const std::size_t field = pattern.find(kTakeField);
  const bool has_field = field != std::string::npos;
  if (has_field) check_output_name(call.output, rules);
  if (!has_field && rules.writes(call.output))
    throw CLI::ValidationError("--output", "for a folder it is a folder, or has {take} in it");
  const fs::path outputs =
      has_field ? fs::path(pattern.substr(0, field)).parent_path() : call.output;
  const std::vector<fs::path> takes = takes_below(call.take, outputs, rules);
  const std::vector<std::string> stems = distinct_stems(takes);
  std::set<fs::path> inputs;
  for (const fs::path& take : takes) inputs.insert(weakly_canonical(call.take / take));
  std::vector<Job> jobs;
  for (std::size_t i = 0; i < takes.size(); ++i) {
    TakeCall one = call;
    one.take = call.take / takes[i];
    one.report.clear();
    const bool keeps = rules.keeps_extension && rules.writes(takes[i]);
    one.output =
        has_field ? fs::path(std::string(pattern).replace(field, kTakeField.size(), stems[i]))
                  : call.output / (stems[i] + (keeps ? extension_of(takes[i]) : rules.extension));
    if (inputs.contains(weakly_canonical(one.output)))
      throw FileError(one.output, "it is one of the takes; write to another folder");
    jobs.push_back({takes[i].string(), [one, &work] {
                      make_folder_for(one.output);
                      return work(one);
                    }});
  }
  rank_takes(run_jobs(jobs), call.report, "Takes in " + call.take.string());
}

}  // namespace sinew::cli
