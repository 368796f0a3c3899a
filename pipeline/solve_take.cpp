#include "pipeline/solve_take.hpp"

#include <algorithm>

#include "core/solve/contacts.hpp"
#include "pipeline/actor_stages.hpp"
#include "pipeline/cpu_clock.hpp"

namespace sinew {
namespace {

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

// Before the actor is first seen, the first pose stands in.
void hold_first_pose(Motion& motion) {
  const auto first = std::ranges::find(motion.frames, true, &PoseFrame::tracked);
  if (first == motion.frames.end()) return;
  for (auto frame = motion.frames.begin(); frame != first; ++frame) frame->pose = first->pose;
}

}  // namespace

SolvedTake solve_take(const Actor& actor, const MarkerTake& markers, const SolveOptions& options) {
  const PoseFrame blank{.pose = rest_pose(actor.skeleton),
                        .confidence = std::vector<float>(actor.skeleton.size())};
  SolvedTake solved{{actor.skeleton, markers.rate, std::vector(markers.frame_count, blank)}};
  Motion& motion = solved.motion;
  const double started = cpu_seconds();
  double smoothing_seconds = 0;
  if (options.live) {
    ActorStages stages(actor, markers.rate, options.smooth);
    run_frames(markers, options, motion,
               [&](const MarkerFrame& frame) -> const PoseFrame& { return stages.process(frame); });
  } else {
    PoseSolver solver(actor, markers.rate);
    std::vector<FeetReading> feet;
    feet.reserve(markers.frame_count);
    run_frames(markers, options, motion, [&](const MarkerFrame& frame) -> const PoseFrame& {
      const PoseFrame& posed = solver.solve(frame);
      feet.push_back(solver.feet());
      return posed;
    });
    hold_first_pose(motion);
    settle_contacts(feet, motion);
    smoothing_seconds = -cpu_seconds();
    if (options.smooth) smooth_motion(motion);
    smoothing_seconds += cpu_seconds();
    plant_feet(motion);
  }
  solved.solve_seconds = cpu_seconds() - started - smoothing_seconds;
  return solved;
}

}  // namespace sinew
