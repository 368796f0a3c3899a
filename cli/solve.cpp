#include <iostream>

#include "cli/commands.hpp"
#include "cli/folder.hpp"
#include "cli/opensim_advice.hpp"
#include "cli/progress.hpp"
#include "cli/solve_report.hpp"
#include "core/props/prop_take.hpp"
#include "formats/file.hpp"
#include "formats/tables/joint_angles.hpp"

namespace sinew::cli {
namespace {

struct SolveCall : TakeCall {
  bool no_smooth = false;
};

std::filesystem::path prop_output(const SolveCall& call, const Take& take, const Prop& prop) {
  auto output = output_for(call, take, prop);
  return extension_of(output) == ".mot" ? output.replace_extension(".csv") : output;
}

void write_props(const SolveCall& call, const Take& take, SolveReport& report) {
  const MarkerTake& markers = take.performances[0].markers;
  for (const PropPerformance& one : take.props) {
    const auto output = prop_output(call, take, one.prop);
    write_motion(output, prop_motion(one.prop, one.frames, markers.rate, call.live), take.start_s);
    std::cout << fmt::format("{}: seen in {} of {} frames\n", output.string(), one.frames_tracked(),
                             one.frames.size());
    report.add(one, markers, output);
  }
}

Findings solve(const SolveCall& call) {
  plan_outputs(call);
  Progress progress("solving");
  Findings findings;
  const Take take = load(call, findings);
  for (const auto& output : plan_actor_outputs(call, take)) findings.outputs.push_back(output);
  for (const PropPerformance& one : take.props)
    plan_named_output(call, findings.outputs.emplace_back(prop_output(call, take, one.prop)));
  if (call.lists_outputs) return findings;
  SolveReport report;
  for (const Performance& performance : take.performances) {
    const auto output = output_for(call, take, performance.actor);
    const SolvedTake solved =
        solve_take(performance.actor, performance.markers,
                   {.live = call.live, .smooth = !call.no_smooth, .progress = [&](double share) {
                      progress.show(share);
                    }});
    write_motion(output, solved.motion, take.start_s);
    const Quality quality = review_solve(performance, solved, findings);
    std::cout << fmt::format("{}: {} frames, {:.1f} mm from the markers on average\n",
                             output.string(), solved.motion.frames.size(),
                             1000 * quality.mean_residual);
    if (!call.report.empty()) report.add(performance, solved, quality, output);
  }
  advise_on_opensim_axes(call, take);
  write_props(call, take, report);
  report.write(call, take, call.live);
  return findings;
}

}  // namespace

void add_solve(CLI::App& app) {
  const auto call = std::make_shared<SolveCall>();
  CLI::App* command = app.add_subcommand(
      "solve", "Turn the markers of a take, or of a folder of them, into skeletal motion");
  constexpr const char* kOutputs = ".bvh, .csv or .mot";
  add_take_options(*command, *call, kOutputs);
  add_subject_option(*command, call->subjects);
  add_repair_options(*command, *call);
  add_prop_option(*command, call->props);
  command->add_flag("--live", call->live,
                    "Write what a viewer would have shown, with no look ahead");
  command->add_flag("--no-smooth", call->no_smooth, "Leave out the smoothing");
  command->callback([call] {
    for_each_take(*call, {is_marker_file, is_motion_output, kOutputs, ".bvh"}, solve);
  });
}

}  // namespace sinew::cli
