#include <spdlog/spdlog.h>

#include <iostream>

#include "cli/commands.hpp"
#include "cli/progress.hpp"
#include "cli/take_options.hpp"
#include "core/math/statistics.hpp"
#include "formats/output_folder.hpp"
#include "pipeline/simulation.hpp"

namespace sinew::cli {
namespace {

struct SimulateCall : TakeCall {
  StageOptions stage;
};

double share_seen_by_two(const Rig& rig, const std::vector<StageScene>& scenes) {
  double seen = 0;
  double all = 0;
  for (const std::size_t frame : spaced_indices(scenes.size(), 5000)) {
    seen += seen_by_two(rig, scenes[frame]).size();
    all += scenes[frame].markers.size();
  }
  return seen / all;
}

void simulate(const SimulateCall& call) {
  Progress progress("filming");
  OutputFolder folder(call.output);
  const StagedTake take = stage_take(call.take, parse_up_axis(call.up));
  const Rig rig = build_stage(take.scenes, call.stage);
  film_take(take, rig, folder.partial(), [&](double share) { progress.show(share); });
  folder.commit();

  const double seen = share_seen_by_two(rig, take.scenes);
  if (!take.left_out.empty()) {
    spdlog::info("{} other points are not filmed; --report lists them", take.left_out.size());
  }
  std::cout << fmt::format("{}: {} cameras, {} frames of {} markers, {:.1f}% seen by two or more\n",
                           (call.output / "rig.toml").string(), rig.cameras.size(),
                           take.scenes.size(), take.markers, 100 * seen);
  write_report(call.report, "Simulation of " + call.take.filename().string(),
               {{"take", call.take.string()},
                {"rate", take.rate},
                {"frames", take.scenes.size()},
                {"up_axis", to_string(take.up)},
                {"camera_count", rig.cameras.size()},
                {"actor_count", take.actors},
                {"marker_count", take.markers},
                {"seen_by_two_share", seen},
                {"left_out", left_out_figures({.left_out = take.left_out})}});
}

}  // namespace

void add_simulate(CLI::App& app) {
  const auto call = std::make_shared<SimulateCall>();
  CLI::App* command = app.add_subcommand("simulate", "Film a marker take with virtual cameras");
  command->add_option("take", call->take, "Markers, as C3D or TRC")->required();
  command->add_option("-o,--output", call->output, "The folder for the videos and rig.toml")
      ->type_name("DIR")
      ->required()
      ->check([](const std::string& name) { return name.empty() ? "the name is empty" : ""; });
  command->add_option("--cameras", call->stage.cameras, "How many cameras stand round the take")
      ->check(CLI::Range(2, 64))
      ->capture_default_str();
  add_up_option(*command, call->up);
  add_report_option(*command, call->report);
  command->callback([call] { simulate(*call); });
}

}  // namespace sinew::cli
