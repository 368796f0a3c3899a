#include "pipeline/offline/solve_take.hpp"

#include <algorithm>

#include "core/contact/contacts.hpp"
#include "pipeline/live/actor_stages.hpp"
#include "pipeline/offline/skipped_frames.hpp"
#include "platform/this_process.hpp"

namespace sinew::pipeline {
namespace {

void note_faults(std::span<const MarkerFault> changes, std::vector<MarkerFault>& faults) {
  for (const MarkerFault& change : changes) {
    if (change.end) {
      std::ranges::find(faults.rbegin(), faults.rend(), change.marker, &MarkerFault::marker)->end =
          change.end;
    } else {
      faults.push_back(change);
    }
  }
}

// Feeds every frame to `stage` and keeps what it returns.
template <class Stage>
void run_frames(const MarkerTake& markers, const SolveOptions& options, Motion& motion,
                Stage stage) {
  MarkerFrame frame;
  for (std::size_t f = 0; f < markers.frame_count; ++f) {
    frame.stamp.index = static_cast<std::int64_t>(f);
    frame.markers.assign(markers.frame(f).begin(), markers.frame(f).end());
    motion.frames[f] = stage(frame);
    if (options.progress && f % 1024 == 0)
      options.progress(static_cast<double>(f) / static_cast<double>(markers.frame_count));
  }
}

void solve_as_live(const Actor& actor, const MarkerTake& markers, const SolveOptions& options,
                   SolvedTake& solved) {
  const double started = platform::cpu_seconds();
  ActorStages stages(actor, markers.rate, options.smooth);
  run_frames(markers, options, solved.motion, [&](const MarkerFrame& frame) -> const PoseFrame& {
    const PoseFrame& posed = stages.process(frame);
    note_faults(stages.fault_changes(), solved.faults);
    return posed;
  });
  solved.solve_seconds = platform::cpu_seconds() - started;
}

// Poses and contacts, with the markers left out that solved.faults already has out of place.
void solve_poses(const Actor& actor, const MarkerTake& markers, const SolveOptions& options,
                 SolvedTake& solved) {
  const double started = platform::cpu_seconds();
  const std::vector<MarkerFault> known = solved.faults;
  PoseSolver solver(actor, markers.rate);
  FootHistory feet(solver.feet().size());
  run_frames(markers, options, solved.motion, [&](MarkerFrame& frame) -> const PoseFrame& {
    const std::int64_t now = frame.stamp.index;
    for (const MarkerFault& fault : known) {
      if (now >= fault.begin && now < fault.end.value_or(now + 1)) {
        frame.markers[fault.marker].reset();
      }
    }
    const PoseFrame& posed = solver.solve(frame);
    for (std::size_t i = 0; i < feet.size(); ++i) feet[i].push_back(solver.feet()[i]);
    if (known.empty()) note_faults(solver.fault_changes(), solved.faults);
    return posed;
  });
  fade_through_holds(solved.motion);
  settle_contacts(std::move(feet), solved.motion, solver.contact_options());
  solved.solve_seconds = platform::cpu_seconds() - started;
}

}  // namespace

SolvedTake solve_take(const Actor& actor, const MarkerTake& markers, const SolveOptions& options) {
  const std::optional<MarkerTake> filled = interpolate_skipped_frames(markers);
  const MarkerTake& steady = filled ? *filled : markers;
  const PoseFrame blank{.pose = rest_pose(actor.skeleton),
                        .confidence = std::vector<float>(actor.skeleton.size())};
  SolvedTake solved{
      {actor.skeleton, markers.rate, std::vector(markers.frame_count, blank), markers.start}};
  if (options.live) {
    solve_as_live(actor, steady, options, solved);
    return solved;
  }
  solve_poses(actor, steady, options, solved);
  // A fault takes a while to prove, and in that while the marker pulled.
  const auto pulled = [](const MarkerFault& f) { return f.kind != MarkerFault::Kind::kMissing; };
  if (std::ranges::any_of(solved.faults, pulled)) solve_poses(actor, steady, options, solved);
  if (options.smooth) smooth_motion(solved.motion);
  const double started = platform::cpu_seconds();
  if (options.plant) plant_feet(solved.motion);
  solved.solve_seconds += platform::cpu_seconds() - started;
  return solved;
}

}  // namespace sinew::pipeline
