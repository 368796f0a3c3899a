#include <spdlog/spdlog.h>

#include <iostream>
#include <ranges>

#include "cli/commands.hpp"
#include "cli/progress.hpp"
#include "cli/solve_report.hpp"
#include "core/props/prop_take.hpp"
#include "formats/bvh.hpp"
#include "pipeline/marker_faults.hpp"

namespace sinew::cli {
namespace {

struct SolveCall : TakeCall {
  bool no_smooth = false;
};

void warn_of_doubts(const Performance& performance, const Quality& quality) {
  if (quality.doubts.empty()) return;
  const Doubt& longest = *std::ranges::max_element(
      quality.doubts, {}, [](const Doubt& doubt) { return doubt.frames.size(); });
  const std::int64_t first =
      performance.markers.first_frame + static_cast<std::int64_t>(longest.frames.begin);
  spdlog::warn("{}: frames {} to {}: {}{}", performance.actor.name, first,
               first + static_cast<std::int64_t>(longest.frames.size()) - 1, longest.reason,
               quality.doubts.size() > 1 ? fmt::format("; --report lists {} more places to look at",
                                                       quality.doubts.size() - 1)
                                         : "");
}

void warn_of_faults(const Performance& performance, const SolvedTake& solved) {
  constexpr std::size_t kMostWarnings = 5;
  for (const MarkerFault& fault : solved.faults | std::views::take(kMostWarnings)) {
    spdlog::warn("{}: from frame {}, {}", performance.actor.name,
                 performance.markers.first_frame + fault.begin, describe(fault, performance.actor));
  }
  if (solved.faults.size() > kMostWarnings) {
    spdlog::warn("{}: --report lists {} more faults of markers", performance.actor.name,
                 solved.faults.size() - kMostWarnings);
  }
}

void write_props(const SolveCall& call, const Take& take, SolveReport& report) {
  const MarkerTake& markers = take.performances[0].markers;
  for (const PropPerformance& one : take.props) {
    const auto output = output_for(call, take, one.prop);
    write_bvh(output, prop_motion(one.prop, one.frames, markers.rate, call.live));
    std::cout << fmt::format("{}: seen in {} of {} frames\n", output.string(), one.frames_tracked(),
                             one.frames.size());
    report.add(one, markers, output);
  }
}

void solve(const SolveCall& call) {
  Progress progress("solving");
  const Take take = load(call);
  SolveReport report;
  for (const Performance& performance : take.performances) {
    const auto output = output_for(call, take, performance.actor);
    const SolvedTake solved =
        solve_take(performance.actor, performance.markers,
                   {.live = call.live, .smooth = !call.no_smooth, .progress = [&](double share) {
                      progress.show(share);
                    }});
    write_bvh(output, solved.motion);
    const Quality quality = assess(performance.actor, performance.markers, solved.motion);
    warn_of_faults(performance, solved);
    warn_of_doubts(performance, quality);
    std::cout << fmt::format("{}: {} frames, {:.1f} mm from the markers on average\n",
                             output.string(), solved.motion.frames.size(),
                             1000 * quality.mean_residual);
    if (!call.report.empty()) report.add(performance, solved, quality, output);
  }
  write_props(call, take, report);
  report.write(call, take, call.live);
}

}  // namespace

void add_solve(CLI::App& app) {
  const auto call = std::make_shared<SolveCall>();
  CLI::App* command = app.add_subcommand("solve", "Turn a take's markers into skeletal motion");
  add_take_options(*command, *call, ".bvh");
  command
      ->add_option("--subject", call->subjects, "An actor from `sinew subject`; repeat for several")
      ->type_name("ACTOR.toml")
      ->allow_extra_args(false);
  add_prop_option(*command, call->props);
  command->add_flag("--live", call->live,
                    "Write what a viewer would have shown, with no look ahead");
  command->add_flag("--no-smooth", call->no_smooth, "Leave out the smoothing");
  command->callback([call] { solve(*call); });
}

}  // namespace sinew::cli
