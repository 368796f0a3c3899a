#include "pipeline/batch/folder_jobs.hpp"

#include <map>

#include "core/text/letters.hpp"
#include "formats/file.hpp"
#include "formats/output/output_record.hpp"
#include "formats/output/run_files.hpp"
#include "pipeline/batch/job_outputs.hpp"

namespace sinew::pipeline {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kTakeField = "{take}";

// What an earlier run of this kind made is no take. Anything else is, among the outputs too.
std::vector<fs::path> takes_below(const fs::path& folder,
                                  const std::optional<formats::OutputRecord>& made,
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
  if (takes.empty()) throw formats::FileError(folder, "there is no take in this folder");
  std::ranges::sort(takes);
  return takes;
}

bool is_within(const fs::path& path, const fs::path& folder) {
  return *formats::real_path(path).lexically_relative(formats::real_path(folder)).begin() != "..";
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
  if (!rules.writes(output)) throw WrongSettings("--output: it is " + rules.output_names);
}

std::vector<JobResult> run_folder(const Recipe& recipe, const fs::path& output,
                                  const FolderRules& rules, const TakeJob& work,
                                  const std::function<void(double)>& progress) {
  if (!recipe.corrections.empty() || recipe.range)
    throw WrongSettings("--corrections and --range are for one take; see `sinew batch`");
  const std::string pattern = output.string();
  const std::size_t field = pattern.find(kTakeField);
  const bool has_field = field != std::string::npos;
  if (has_field) check_output_name(output, rules);
  if (!has_field && rules.writes(output))
    throw WrongSettings("--output: for a folder it is a folder, or has {take} in it");
  const fs::path outputs = has_field ? fs::path(pattern.substr(0, field)).parent_path() : output;
  std::optional<formats::OutputRecord> made;
  if (is_within(outputs / ".", recipe.take)) made.emplace(outputs / ".");
  const std::vector<fs::path> takes = takes_below(recipe.take, made, rules);
  const std::vector<std::string> stems = distinct_stems(takes);
  std::vector<fs::path> inputs;
  for (const auto& [actor, character] : recipe.characters) inputs.emplace_back(character);
  std::vector<Job> jobs;
  for (std::size_t i = 0; i < takes.size(); ++i) {
    Recipe own = recipe;
    own.take = inputs.emplace_back(recipe.take / takes[i]);
    const bool keeps = rules.keeps_extension && rules.writes(takes[i]);
    const fs::path own_output =
        has_field
            ? fs::path(std::string(pattern).replace(field, kTakeField.size(), stems[i]))
            : output / (stems[i] + (keeps ? formats::extension_of(takes[i]) : rules.extension));
    jobs.push_back(job_for(
        takes[i], own_output, rules.per_actor,
        [own, own_output, &work](bool only_lists) { return work(own, own_output, only_lists); }));
  }
  plan_jobs(jobs, inputs);
  std::size_t done = 0;
  return run_jobs(jobs, [&](std::size_t /*job*/, const JobResult& result) {
    log_job(result);
    for (const std::string& written : result.outputs) {
      if (made) made->add(written);
    }
    progress(static_cast<double>(++done) / jobs.size());
  });
}

}  // namespace sinew::pipeline
