#include "pipeline/batch/jobs.hpp"

#include <spdlog/sinks/base_sink.h>
#include <spdlog/spdlog.h>

#include <mutex>

#include "formats/file.hpp"
#include "formats/output/run_files.hpp"
#include "pipeline/export/output_names.hpp"
#include "platform/isolated_calls.hpp"

namespace sinew::pipeline {
namespace {

using Row = nlohmann::ordered_json;

constexpr std::array kStatusNames{"done", "failed", "unchanged"};

class WarningSink final : public spdlog::sinks::base_sink<std::mutex> {
 public:
  std::vector<std::string> warnings;

 private:
  void sink_it_(const spdlog::details::log_msg& message) override {
    if (message.level == spdlog::level::warn)
      warnings.emplace_back(message.payload.begin(), message.payload.end());
  }
  void flush_() override {}
};

// In the job's own process. CBOR keeps the bytes of a path that is not UTF-8.
std::string work_on(const Job& job) {
  const auto sink = std::make_shared<WarningSink>();
  spdlog::default_logger()->sinks() = {sink};
  std::ranges::for_each(job.outputs, formats::unplan_output);
  JobResult result;
  try {
    result = job.work();
  } catch (const std::exception& error) {
    result = {.status = JobResult::Status::kFailed, .error = error.what()};
  }
  result.warnings = sink->warnings;
  Row row = row_of(result);
  row["side_files"] = result.side_files;
  std::string bytes;
  Row::to_cbor(row, bytes);
  return bytes;
}

void make_folder_for(const std::filesystem::path& output) {
  std::error_code error;
  const auto folder = output.parent_path();
  if (!folder.empty() && !has_actor_field(folder)) create_directories(folder, error);
  if (error) throw formats::FileError(folder, "the folder cannot be made: " + error.message());
}

}  // namespace

const char* JobResult::status_text() const {
  return kStatusNames.at(static_cast<std::size_t>(status));
}

JobResult summarise(const RecipeResult& result, std::vector<std::string> outputs) {
  JobResult summary{.repairs = result.cleaning ? result.cleaning->repairs.size() : 0,
                    .outputs = std::move(outputs)};
  for (const Finding& finding : result.findings) {
    summary.places += finding.frame_count > 0 || finding.doubts ? 1 : 0;
    summary.doubtful = summary.doubtful || finding.doubts;
    if (finding.kind != FindingKind::kMarkerFault)
      summary.doubtful_s += static_cast<double>(finding.frame_count) / result.take.file.take.rate;
  }
  for (const ActorResult& actor : result.actors) {
    if (actor.quality.residuals.empty()) continue;
    summary.residual_mm =
        std::max(summary.residual_mm.value_or(0), 1000 * actor.quality.mean_residual);
  }
  return summary;
}

Row row_of(const JobResult& result) {
  Row row{{"take", result.take}, {"status", result.status_text()}};
  if (result.failed()) {
    row["verdict"] = "refused";
    row["error"] = result.error;
  } else {
    row["verdict"] = result.doubtful ? "doubtful" : "good";
    row["places_to_check"] = result.places;
    row["doubtful_s"] = result.doubtful_s;
    row["repair_count"] = result.repairs;
    row["mean_residual_mm"] = result.residual_mm ? Row(*result.residual_mm) : Row();
    row["outputs"] = result.outputs;
  }
  row["warnings"] = result.warnings;
  return row;
}

JobResult result_of(const Row& row) {
  using Texts = std::vector<std::string>;
  const Row residual = row.value("mean_residual_mm", Row());
  return {.take = row.at("take"),
          .status = row.contains("error") ? JobResult::Status::kFailed : JobResult::Status::kDone,
          .error = row.value("error", ""),
          .places = row.value("places_to_check", std::size_t{0}),
          .doubtful_s = row.value("doubtful_s", 0.0),
          .repairs = row.value("repair_count", std::size_t{0}),
          .residual_mm = residual.is_null() ? std::nullopt : std::optional(residual.get<double>()),
          .outputs = row.value("outputs", Texts()),
          .side_files = row.value("side_files", Texts()),
          .warnings = row.value("warnings", Texts()),
          .doubtful = row.value("verdict", "") == "doubtful"};
}

Job job_for(const std::string& name, const std::filesystem::path& output, bool per_actor,
            const std::function<JobResult(bool)>& work) {
  Job job{name, [=] {
            make_folder_for(output);
            return work(false);
          }};
  if (!has_actor_field(output)) job.outputs = {output};
  job.output_pattern = output;
  if (per_actor) job.find_outputs = [=] { return work(true); };
  return job;
}

std::vector<JobResult> run_jobs(const std::vector<Job>& jobs, const JobListener& done) {
  std::vector<JobResult> results(jobs.size());
  platform::call_isolated(
      jobs.size(), [&](std::size_t job) { return work_on(jobs[job]); },
      [&](std::size_t job, const platform::CallOutcome& outcome) {
        const Row row = Row::from_cbor(outcome.result, true, false);
        results[job] = row.is_object()
                           ? result_of(row)
                           : JobResult{.status = JobResult::Status::kFailed,
                                       .error = fmt::format("its process was ended by signal {}",
                                                            outcome.signal)};
        results[job].take = jobs[job].name;
        if (done) done(job, results[job]);
      });
  return results;
}

void log_job(const JobResult& result) {
  for (const std::string& warning : result.warnings) spdlog::warn("{}: {}", result.take, warning);
  if (result.failed()) spdlog::error("{}", result.error);
}

}  // namespace sinew::pipeline
