#include "cli/commands.hpp"
#include "cli/files/take_call.hpp"
#include "formats/output/run_files.hpp"
#include "pipeline/batch/run_batch.hpp"

namespace sinew::cli {
namespace {

struct BatchCall {
  std::filesystem::path file;
  std::filesystem::path report;
  bool force = false;
};

void deliver(const BatchCall& call) {
  formats::plan_output(call.report);
  Progress progress("clips");
  conclude_jobs(pipeline::run_batch(call.file, call.force, SINEW_VERSION,
                                    [&](double share) { progress.show(share); }),
                call.report, "Delivery of " + call.file.filename().string());
}

}  // namespace

void add_batch(CLI::App& command) {
  const auto call = std::make_shared<BatchCall>();
  command.add_option("batch", call->file, "A TOML list of takes, ranges, names and settings")
      ->required();
  command.add_flag("--force", call->force, "Make all of them again");
  add_report_option(command, call->report);
  command.callback([call] { deliver(*call); });
}

}  // namespace sinew::cli
