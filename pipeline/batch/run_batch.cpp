#include "pipeline/batch/run_batch.hpp"

#include <fmt/format.h>
#include <spdlog/spdlog.h>

#include "formats/file.hpp"
#include "formats/output/run_files.hpp"
#include "pipeline/batch/delivery_file.hpp"
#include "pipeline/batch/job_outputs.hpp"
#include "pipeline/batch/ledger.hpp"

namespace sinew::pipeline {
namespace {

JobResult make_clip(const BatchClip& clip, bool only_lists) {
  formats::take_noted_inputs();
  JobResult result = export_clips(clip.recipe, clip.written, {.only_lists = only_lists});
  for (const std::filesystem::path& path : formats::take_noted_inputs()) {
    if (std::ranges::count(clip.inputs, path) == 0) result.side_files.push_back(path);
  }
  return result;
}

}  // namespace

BatchResult run_batch(const std::filesystem::path& file, const BatchOptions& options) {
  // So that it means the same from whichever folder it is run.
  const std::vector<BatchClip> clips = read_batch(absolute(file).lexically_normal());
  Ledger ledger(file);
  std::vector<JobResult> results;
  std::vector<Job> all;
  std::vector<std::filesystem::path> inputs;
  // The clips to make: each one's index, and its digest.
  std::vector<std::pair<std::size_t, std::string>> changed;
  for (const BatchClip& clip : clips) {
    std::ranges::copy(clip.inputs, std::back_inserter(inputs));
    Job& job = all.emplace_back(
        job_for(clip.name, clip.written.output, true, std::bind_front(make_clip, std::cref(clip))));
    const std::string digest = ledger.digest(clip, options.version);
    if (const auto made = options.force ? std::nullopt : ledger.recall(clip, digest)) {
      job.outputs.assign(made->outputs.begin(), made->outputs.end());
      job.find_outputs = nullptr;
      results.push_back(*made);
    } else {
      changed.emplace_back(all.size() - 1, digest);
    }
  }
  plan_jobs(all, inputs);
  std::vector<Job> jobs;
  for (const auto& [index, digest] : changed) jobs.push_back(all[index]);
  run_jobs(jobs, [&](std::size_t job, const JobResult& result) {
    log_job(result);
    ledger.note(clips[changed[job].first], changed[job].second, results.emplace_back(result));
    options.progress(static_cast<double>(results.size()) / clips.size());
  });
  ledger.save();
  BatchResult batch{std::move(results)};
  // What a failed clip would have made is not known, and its last good files must stay.
  if (std::ranges::any_of(batch.clips, &JobResult::failed)) return batch;
  for (const auto& [path, is_changed] : ledger.leftovers(clips)) {
    const bool goes = options.prune && !is_changed && std::filesystem::remove(path);
    (goes ? batch.removed : batch.stale).push_back(path);
    if (options.prune && is_changed)
      spdlog::warn("{}: it was changed after it was made, so it is kept", path.string());
  }
  return batch;
}

}  // namespace sinew::pipeline
