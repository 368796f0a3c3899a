#pragma once

#include <nlohmann/json.hpp>

#include "pipeline/offline/run_recipe.hpp"

// Many takes at once. Each has a process of its own, so none can bring the others down.
namespace sinew::pipeline {

// What the work on one take came to.
struct JobResult {
  enum class Status : std::uint8_t { kDone, kFailed, kUnchanged };

  std::string take;
  Status status = Status::kDone;
  std::string error;
  // Findings, and the length of those that are about the pose.
  std::size_t places = 0;
  double doubtful_s = 0;
  std::size_t repairs = 0;
  // The worst actor's.
  std::optional<double> residual_mm;
  std::vector<std::string> outputs;
  // For a batch: the files that its inputs led to, such as a character's textures.
  std::vector<std::string> side_files;
  std::vector<std::string> warnings;

  // Whether a finding casts doubt on it.
  bool doubtful = false;

  bool failed() const { return status == Status::kFailed; }
  const char* status_text() const;
};

JobResult summarise(const RecipeResult& result, std::vector<std::string> outputs);

// As a report and a ledger have it, which is without the side files.
nlohmann::ordered_json row_of(const JobResult& result);
// Throws nlohmann::json::exception for anything else.
JobResult result_of(const nlohmann::ordered_json& row);

struct Job {
  std::string name;
  std::function<JobResult()> work;
  // Those that it is known to write.
  std::vector<std::filesystem::path> outputs;
  // If it may name others after its actors and props: the name that those are made from, and what
  // reads the take to list them all.
  std::filesystem::path output_pattern;
  std::function<JobResult()> find_outputs;
};

// The job of one take, whose output's folder is made for it. `work` hears whether it is only to
// list its outputs.
Job job_for(const std::string& name, const std::filesystem::path& output, bool per_actor,
            const std::function<JobResult(bool only_lists)>& work);

using JobListener = std::function<void(std::size_t job, const JobResult&)>;

// Runs them on every core, and gives their results in their order. `done` hears of each as it ends.
// No other thread may be running.
std::vector<JobResult> run_jobs(const std::vector<Job>& jobs, const JobListener& done = {});

// Passes on a job's warnings and its error.
void log_job(const JobResult& result);

}  // namespace sinew::pipeline
