#include "pipeline/batch/job_outputs.hpp"

#include <map>

#include "formats/file.hpp"
#include "formats/output/run_files.hpp"
#include "pipeline/export/output_names.hpp"

namespace sinew::pipeline {
namespace {

// All names that start with `head` and end with `tail`; or with no tail, the one name `head`.
struct NamePattern {
  std::string head;
  std::optional<std::string> tail;

  // For one whose head starts with this one's.
  bool overlaps(const NamePattern& other) const {
    if (!other.tail) return other.head.ends_with(*tail);
    return other.tail->ends_with(*tail) || tail->ends_with(*other.tail);
  }
};

// A prop's file may have another extension than its actor's.
NamePattern pattern_of(const std::filesystem::path& output) {
  const std::string name = formats::real_path(output).replace_extension().string();
  const std::size_t first = name.find(kActorField);
  const std::string extension = formats::extension_of(output);
  const bool one_extension = extension != ".mot" && extension != ".vrma";
  if (first == std::string::npos)
    return {name + "-", one_extension ? output.extension().string() : ""};
  const std::string rest = name.substr(name.rfind(kActorField) + kActorField.size());
  return {name.substr(0, first), one_extension ? rest + output.extension().string() : ""};
}

std::vector<std::size_t> jobs_that_may_clash(const std::vector<Job>& jobs,
                                             const std::vector<std::filesystem::path>& inputs) {
  // By head, with the job that each belongs to.
  std::multimap<std::string, std::pair<NamePattern, const Job*>> names;
  const auto add = [&](const NamePattern& pattern, const Job* job) {
    names.emplace(pattern.head, std::pair(pattern, job));
  };
  for (const std::filesystem::path& input : inputs) add({formats::real_path(input)}, nullptr);
  for (const Job& job : jobs) {
    for (const std::filesystem::path& output : job.outputs) add({formats::real_path(output)}, &job);
    if (job.find_outputs) add(pattern_of(job.output_pattern), &job);
  }
  std::vector<std::size_t> found;
  for (std::size_t i = 0; i < jobs.size(); ++i) {
    if (!jobs[i].find_outputs) continue;
    const NamePattern own = pattern_of(jobs[i].output_pattern);
    for (auto name = names.lower_bound(own.head);
         name != names.end() && name->first.starts_with(own.head); ++name) {
      if (name->second.second == &jobs[i] || !own.overlaps(name->second.first)) continue;
      found.push_back(i);
      break;
    }
  }
  return found;
}

}  // namespace

void plan_jobs(std::vector<Job>& jobs, const std::vector<std::filesystem::path>& inputs) {
  for (auto unsure = jobs_that_may_clash(jobs, inputs); !unsure.empty();
       unsure = jobs_that_may_clash(jobs, inputs)) {
    std::vector<Job> searches;
    searches.reserve(unsure.size());
    for (const std::size_t i : unsure)
      searches.push_back({jobs[i].name, std::exchange(jobs[i].find_outputs, nullptr)});
    const std::vector<JobResult> results = run_jobs(searches);
    // One that fails here fails again in its turn, before it writes anything.
    for (std::size_t k = 0; k < unsure.size(); ++k) {
      if (results[k].failed()) continue;
      const std::vector<std::string>& outputs = results[k].outputs;
      jobs[unsure[k]].outputs.assign(outputs.begin(), outputs.end());
    }
  }
  for (const std::filesystem::path& input : inputs) formats::plan_input(input);
  for (const Job& job : jobs) {
    for (const std::filesystem::path& output : job.outputs)
      formats::plan_output(output, {.source = job.name, .makes_folder = true});
  }
}

}  // namespace sinew::pipeline
