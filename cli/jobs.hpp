#pragma once

#include <functional>

#include "cli/report.hpp"

// Many takes at once. Each has a process of its own, so none can bring the others down.
namespace sinew::cli {

// What the work on one take came to.
struct Findings {
  // Stretches that a person should look at, and their length in all.
  std::size_t places = 0;
  double doubtful_s = 0;
  std::size_t repairs = 0;
  std::optional<double> residual_mm;
  std::vector<std::string> outputs;
  // For a batch: the files that its inputs led to, such as a character's textures.
  std::vector<std::string> side_files;

  void add_doubt(std::size_t frames, double rate) {
    ++places;
    doubtful_s += static_cast<double>(frames) / rate;
  }
};

struct Job {
  std::string name;
  std::function<Findings()> work;
  // Those that it is known to write.
  std::vector<std::filesystem::path> outputs;
  // If it may name others after its actors and props: the name that those are made from, and what
  // reads the take to list them all.
  std::filesystem::path output_pattern;
  std::function<Findings()> find_outputs;
};

// Runs them on every core, and gives a row of the ranking for each, in their order. `done` hears of
// each as it ends. No other thread may be running.
Json run_jobs(const std::vector<Job>& jobs,
              const std::function<void(std::size_t job, const Json& row)>& done = {});

// The same, without passing on what they log.
Json run_jobs_quietly(const std::vector<Job>& jobs);

// Prints the rows, those most in need of a look first, and writes them as the report. Then it
// throws if any failed.
void rank_takes(Json rows, const std::filesystem::path& report, const std::string& title);

}  // namespace sinew::cli
