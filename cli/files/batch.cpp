#include <spdlog/spdlog.h>
#include "cli/commands.hpp"

#include "cli/files/take_call.hpp"
#include "formats/output/run_files.hpp"
#include "pipeline/batch/run_batch.hpp"

namespace sinew::cli {
namespace {

struct BatchCall {
  std::filesystem::path file;
  std::filesystem::path report;
  pipeline::BatchOptions options{.version = SINEW_VERSION};
};

void deliver(BatchCall call) {
  formats::plan_output(call.report);
  Progress progress("clips");
  call.options.progress = [&](double share) { progress.show(share); };
  pipeline::BatchResult result = pipeline::run_batch(call.file, call.options);
  conclude_jobs(std::move(result.clips), call.report,
                "Delivery of " + call.file.filename().string(),
                {{"stale", result.stale}, {"removed", result.removed}});
  for (const std::string& path : result.removed) fmt::print("removed: {}\n", path);
  for (const std::string& path : result.stale) fmt::print("stale: {}\n", path);
  if (!result.stale.empty() && !call.options.prune)
    spdlog::info("no clip makes the stale files any more; --prune removes them");
}

}  // namespace

void add_batch(CLI::App& command) {
  const auto call = std::make_shared<BatchCall>();
  command.add_option("batch", call->file, "A TOML list of takes, ranges, names and settings")
      ->required();
  command.add_flag("--force", call->options.force, "Make all of them again");
  command.add_flag("--prune", call->options.prune,
                   "Remove the files of clips that were renamed or removed");
  add_report_option(command, call->report);
  command.callback([call] { deliver(*call); });
}

}  // namespace sinew::cli
