#include "cli/folder.hpp"

#include <map>

#include "cli/job_outputs.hpp"
#include "core/text/letters.hpp"
#include "formats/file.hpp"
#include "formats/output/output_record.hpp"
#include "formats/output/run_files.hpp"

namespace sinew::cli {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kTakeField = "{take}";

// What an earlier run of this kind made is no take. Anything else is, among the outputs too.
std::vector<fs::path> takes_below(const fs::path& folder, const std::optional<OutputRecord>& made,
                                  const FolderRules& rules) {
  std::vector<fs::path> takes;
  std::error_code ignored;
  for (fs::recursive_directory_iterator entry(folder), end; entry != end; ++entry) {
    const fs::path& path = entry->path();
    if (path.filename().string().starts_with('.')) {
      entry.disable_recursion_pending();
    } else if (!entry->is_directory(ignored) && rules.reads(path) && !(made && made->has(path))) {
      takes.push_back(path.lexically_relative(folder));
    }
  }
  if (takes.empty()) throw FileError(folder, "there is no take in this folder");
  std::ranges::sort(takes);
  return takes;
}

bool is_within(const fs::path& path, const fs::path& folder) {
  return *real_path(path).lexically_relative(real_path(folder)).begin() != "..";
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

Job job_for(const std::string& name, const fs::path& output, bool per_actor,
            const std::function<Findings(bool)>& work) {
  Job job{name, [=] {
            make_folder_for(output);
            return work(false);
          }};
  if (output.string().find(kActorField) == std::string::npos) job.outputs = {output};
  job.output_pattern = output;
  if (per_actor) job.find_outputs = [=] { return work(true); };
  return job;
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
  plan_output(call.report);
  const std::string pattern = call.output.string();
  const std::size_t field = pattern.find(kTakeField);
  const bool has_field = field != std::string::npos;
  if (has_field) check_output_name(call.output, rules);
  if (!has_field && rules.writes(call.output))
    throw CLI::ValidationError("--output", "for a folder it is a folder, or has {take} in it");
  const fs::path outputs =
      has_field ? fs::path(pattern.substr(0, field)).parent_path() : call.output;
  std::optional<OutputRecord> made;
  if (is_within(outputs / ".", call.take)) made.emplace(outputs / ".");
  const std::vector<fs::path> takes = takes_below(call.take, made, rules);
  const std::vector<std::string> stems = distinct_stems(takes);
  std::vector<fs::path> inputs = rules.inputs;
  for (const fs::path& take : takes) inputs.push_back(call.take / take);
  std::vector<Job> jobs;
  for (std::size_t i = 0; i < takes.size(); ++i) {
    TakeCall one = call;
    one.take = call.take / takes[i];
    one.report.clear();
    const bool keeps = rules.keeps_extension && rules.writes(takes[i]);
    one.output =
        has_field ? fs::path(std::string(pattern).replace(field, kTakeField.size(), stems[i]))
                  : call.output / (stems[i] + (keeps ? extension_of(takes[i]) : rules.extension));
    jobs.push_back(job_for(takes[i], one.output, rules.per_actor, [one, &work](bool lists) {
      TakeCall own = one;
      own.lists_outputs = lists;
      return work(own);
    }));
  }
  plan_jobs(jobs, inputs);
  const Json rows = run_jobs(jobs, [&](std::size_t /*job*/, const Json& row) {
    for (const Json& output : row.value("outputs", Json::array())) {
      if (made) made->add(output.get<std::string>());
    }
  });
  rank_takes(rows, call.report, "Takes in " + call.take.string());
}

}  // namespace sinew::cli
