#include "pipeline/offline/solve_take.hpp"

#include <algorithm>

#include "core/contact/contacts.hpp"
#include "core/contact/ground.hpp"
#include "core/solve/take/hidden_joints.hpp"
#include "core/solve/take/take_solver.hpp"
#include "pipeline/in_parallel.hpp"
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

// Where takes were joined or a video looped, the body is suddenly elsewhere. No curve may span
// that.
void mark_jumps(Motion& motion) {
  constexpr double kFastestBody = 15;
  constexpr double kLongestJolt = 0.2;
  const double farthest = body_scale(motion.skeleton) * (kLongestJolt + kFastestBody / motion.rate);
  for (std::size_t f = 1; f < motion.frames.size(); ++f) {
    const PoseFrame& before = motion.frames[f - 1];
    PoseFrame& frame = motion.frames[f];
    if (before.tracked && frame.tracked &&
        (frame.pose.root_position - before.pose.root_position).norm() > farthest)
      frame.stamp.cut = true;
  }
}

// Poses and contacts, with the markers left out that solved.faults already has out of place.
// Returns the rays that hidden markers were found on.
std::vector<RayMatch> solve_poses(const Actor& actor, const MarkerTake& markers,
                                  const SolveOptions& options, SolvedTake& solved) {
  const double started = platform::cpu_seconds();
  const std::vector<MarkerFault> known = solved.faults;
  PoseSolverOptions own;
  // The whole-take solve does that better, from both sides.
  if (options.smooth) own.bridge_s = 0;
  PoseSolver solver(actor, markers.rate, own);
  RayMatcher matcher;
  FootHistory feet(solver.feet().size());
  run_frames(markers, options, solved.motion, [&](MarkerFrame& frame) -> const PoseFrame& {
    const std::int64_t now = frame.stamp.index;
    const std::span<const Vec3> rays = now < std::ssize(options.rays)
                                           ? matcher.match(options.rays[now], frame)
                                           : std::span<const Vec3>();
    for (const MarkerFault& fault : known) {
      if (now >= fault.begin && now < fault.end.value_or(now + 1)) {
        frame.markers[fault.marker].reset();
      }
    }
    const PoseFrame& posed = solver.solve(frame, rays);
    if (!options.rays.empty())
      matcher.remember(solver.modelled().first(posed.tracked ? solver.modelled().size() : 0));
    for (std::size_t i = 0; i < feet.size(); ++i) feet[i].push_back(solver.feet()[i]);
    if (known.empty()) note_faults(solver.fault_changes(), solved.faults);
    return posed;
  });
  mark_jumps(solved.motion);
  fade_through_holds(solved.motion);
  const std::vector<FootContacts> contacts =
      settle_contacts(std::move(feet), markers.frame_count, markers.rate, solver.contact_options());
  for (std::size_t f = 0; f < contacts.size(); ++f) solved.motion.frames[f].feet = contacts[f];
  // No foot rests through a jump.
  for (const FrameRange& run : runs_between_cuts(solved.motion)) {
    if (run.end < contacts.size())
      solved.motion.frames[run.end - 1].feet = solved.motion.frames[run.end].feet = {};
  }
  solved.solve_seconds = platform::cpu_seconds() - started;
  return std::move(matcher.matches);
}

// The best that frames can give one by one.
std::vector<RayMatch> solve_frames(const Actor& actor, const MarkerTake& markers,
                                   const SolveOptions& options, SolvedTake& solved) {
  solved.faults.clear();
  std::vector<RayMatch> rays = solve_poses(actor, markers, options, solved);
  // A fault takes a while to prove, and in that while the marker pulled.
  const auto pulled = [](const MarkerFault& f) { return f.kind != MarkerFault::Kind::kMissing; };
  if (std::ranges::any_of(solved.faults, pulled))
    rays = solve_poses(actor, markers, options, solved);
  edit_contacts(options.contact_edits, contact_body(actor.skeleton), solved.motion);
  if (options.smooth) {
    predict_hidden_joints(solved.motion);
    smooth_motion(solved.motion);
  }
  return rays;
}

void solve_whole_take(const Actor& actor, TakeEvidence evidence, const SolveOptions& options,
                      Motion& motion) {
  evidence.holds = find_held_segments(motion, options.plant);
  if (!legs_of(motion.skeleton).empty())
    evidence.floor = find_ground(contact_body(motion.skeleton), motion).height;
  TakeSolver solver(actor, evidence, motion);
  in_parallel(solver.window_count(), [&](std::size_t window) { solver.solve_window(window); });
  solver.finish();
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
  double started = platform::cpu_seconds();
  std::vector<RayMatch> rays = solve_frames(actor, steady, options, solved);
  solved.relabelled =
      relabel_by_pose(actor, solved.motion, steady, options.strays, options.settled);
  const MarkerTake& named = solved.relabelled ? solved.relabelled->markers : steady;
  if (solved.relabelled) rays = solve_frames(actor, named, options, solved);
  solved.rays_used = rays.size();
  if (options.smooth)
    solve_whole_take(actor, {named, solved.faults, std::move(rays)}, options, solved.motion);
  solved.take_seconds = platform::cpu_seconds() - started - solved.solve_seconds;
  started = platform::cpu_seconds();
  if (options.plant) plant_feet(solved.motion);
  solved.solve_seconds += platform::cpu_seconds() - started;
  return solved;
}

}  // namespace sinew::pipeline
