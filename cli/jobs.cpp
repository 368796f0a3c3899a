#include "cli/jobs.hpp"

#include <spdlog/spdlog.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <iostream>
#include <map>
#include <thread>

#include "cli/progress.hpp"
#include "formats/output/run_files.hpp"
#include "formats/text/words.hpp"

namespace sinew::cli {
namespace {

// A file in memory that a child writes and its parent then reads.
class Mailbox {
 public:
  Mailbox() : file_(memfd_create("sinew", 0)) {
    if (file_ < 0) throw std::system_error(errno, std::generic_category(), "no memory for a job");
  }
  ~Mailbox() { close(file_); }
  Mailbox(const Mailbox&) = delete;
  Mailbox& operator=(const Mailbox&) = delete;

  void catch_stream(int stream) const { dup2(file_, stream); }
  void put(const std::string& text) const { std::ignore = write(file_, text.data(), text.size()); }
  std::string take() const {
    std::string text(lseek(file_, 0, SEEK_END), '\0');
    text.resize(std::max<ssize_t>(pread(file_, text.data(), text.size(), 0), 0));
    return text;
  }

 private:
  int file_;
};

struct RunningJob {
  std::size_t index = 0;
  Mailbox log, result;
};

Json outcome_of(const Job& job) {
  try {
    const Findings found = job.work();
    Json outcome{{"status", "done"},
                 {"places_to_check", found.places},
                 {"doubtful_s", found.doubtful_s},
                 {"repair_count", found.repairs},
                 {"mean_residual_mm", found.residual_mm ? Json(*found.residual_mm) : Json()},
                 {"outputs", found.outputs}};
    if (!found.side_files.empty()) outcome["side_files"] = found.side_files;
    return outcome;
  } catch (const std::exception& error) {
    return {{"status", "failed"}, {"error", error.what()}};
  }
}

[[noreturn]] void work_as_child(const Job& job, const RunningJob& running) {
  prctl(PR_SET_PDEATHSIG, SIGTERM);
  running.log.catch_stream(STDOUT_FILENO);
  running.log.catch_stream(STDERR_FILENO);
  spdlog::set_pattern("%l: %v");
  std::ranges::for_each(job.outputs, unplan_output);
  running.result.put(json_text(outcome_of(job)));
  _exit(0);
}

Json row_of(const Job& job, const RunningJob& running, int status) {
  Json row{{"take", job.name}};
  const Json outcome = Json::parse(running.result.take(), nullptr, false);
  row.update(outcome.is_object() ? outcome
                                 : Json{{"status", "failed"},
                                        {"error", fmt::format("its process was ended by signal {}",
                                                              WTERMSIG(status))}});
  row["warnings"] = Json::array();
  std::istringstream log(running.log.take());
  constexpr std::string_view kWarning = "warning: ";
  for (std::string line; std::getline(log, line);) {
    if (line.starts_with(kWarning)) row["warnings"].push_back(line.substr(kWarning.size()));
  }
  return row;
}

auto need_of_a_look(const Json& row) {
  const Json residual = row.value("mean_residual_mm", Json());
  return std::tuple(row.contains("error"), row.value("doubtful_s", 0.0), row["warnings"].size(),
                    row.value("repair_count", 0), residual.is_null() ? 0 : residual.get<double>());
}

Json run_in_children(const std::vector<Job>& jobs,
                     const std::function<void(std::size_t job, const Json& row)>& done) {
  Json rows(jobs.size(), Json());
  std::map<pid_t, std::unique_ptr<RunningJob>> children;
  Progress progress(fmt::format("{} takes", jobs.size()));
  for (std::size_t next = 0; next < jobs.size() || !children.empty();) {
    if (next < jobs.size() && children.size() < std::max(1U, std::thread::hardware_concurrency())) {
      auto running = std::make_unique<RunningJob>();
      running->index = next++;
      std::cout.flush();
      const pid_t child = fork();
      if (child == 0) work_as_child(jobs[running->index], *running);
      if (child < 0)
        throw std::system_error(errno, std::generic_category(), "no process for a job");
      children[child] = std::move(running);
      continue;
    }
    int status = 0;
    const auto ended = children.extract(wait(&status));
    if (!ended) continue;
    const std::size_t index = ended.mapped()->index;
    rows[index] = row_of(jobs[index], *ended.mapped(), status);
    done(index, rows[index]);
    progress.show(static_cast<double>(next - children.size()) / jobs.size());
  }
  return rows;
}

}  // namespace

Json run_jobs(const std::vector<Job>& jobs,
              const std::function<void(std::size_t job, const Json& row)>& done) {
  return run_in_children(jobs, [&](std::size_t job, const Json& row) {
    for (const Json& warning : row["warnings"])
      spdlog::warn("{}: {}", jobs[job].name, warning.get<std::string>());
    if (row.contains("error")) spdlog::error("{}", row["error"].get<std::string>());
    if (done) done(job, row);
  });
}

Json run_jobs_quietly(const std::vector<Job>& jobs) {
  return run_in_children(jobs, [](std::size_t, const Json&) {});
}

void rank_takes(Json rows, const std::filesystem::path& report, const std::string& title) {
  std::ranges::stable_sort(rows.get_ref<Json::array_t&>(), std::greater(), need_of_a_look);
  constexpr const char* kLine = "{:<9} {:>10} {:>6} {:>8} {:>7} {:>6}  {}\n";
  std::cout << fmt::format(kLine, "status", "doubtful_s", "places", "warnings", "repairs", "fit_mm",
                           "take");
  std::size_t failed = 0;
  for (const Json& row : rows) {
    const auto cell = [&](const char* key, int decimals) -> std::string {
      const Json value = row.value(key, Json());
      return value.is_null() ? "-" : fmt::format("{:.{}f}", value.get<double>(), decimals);
    };
    failed += row.count("error");
    std::cout << fmt::format(kLine, row["status"].get<std::string>(), cell("doubtful_s", 2),
                             cell("places_to_check", 0), row["warnings"].size(),
                             cell("repair_count", 0), cell("mean_residual_mm", 1),
                             on_one_line(row["take"].get<std::string>()));
  }
  write_report(report, title, {{"failed", failed}, {"takes", rows}});
  if (failed > 0)
    throw std::runtime_error(fmt::format("{} of {} takes failed", failed, rows.size()));
}

}  // namespace sinew::cli
