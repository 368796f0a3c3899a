#include "core/reconstruct/reconstruct_take.hpp"

#include <algorithm>
#include <cmath>

#include "core/reconstruct/paths/rig_adjustment.hpp"
#include "core/reconstruct/paths/trace_take.hpp"
#include "core/reconstruct/take_pass.hpp"
#include "core/reconstruct/timing/start_search.hpp"

namespace sinew::inline core {
namespace {

constexpr std::size_t kMostPasses = 4;
constexpr int kMostRigRounds = 4;
// Times that change by less stand, and those this near to whole frames may be whole. For each pixel
// of reprojection error, they are less well known.
constexpr double kSettledFrames = 0.015;
constexpr double kSharedShutterFrames = 0.03;
constexpr double kFramesPerPx = 0.15;

std::size_t blobs_used_in(const TakePass& pass) {
  std::size_t used = 0;
  for (const TakePoints::CameraFigures& camera : pass.points.cameras) used += camera.blobs_used;
  return used;
}

bool is_whole(const Timetable& times, double within) {
  return std::ranges::all_of(times, [&](const std::vector<double>& camera) {
    return std::ranges::all_of(
        camera, [&](double time) { return std::abs(time - std::round(time)) <= within; });
  });
}

// As a slower camera does.
bool skips_frames(const std::vector<double>& times) {
  return times.size() > 8 && times.back() - times.front() > 1.4 * static_cast<double>(times.size());
}

// Most of each camera's blobs are in points, and none had to be moved far for that.
bool is_plainly_in_step(const TakePass& pass, double rate) {
  for (std::size_t camera = 0; camera < pass.offsets.size(); ++camera) {
    const TakePoints::CameraFigures& figures = pass.points.cameras[camera];
    if (5 * figures.blobs_used < 4 * figures.moving_blobs ||
        2 * figures.observations < figures.blobs)
      return false;
    if (!pass.offsets[camera].empty() && std::abs(pass.offsets[camera].front().offset) > 0.1 * rate)
      return false;
  }
  return true;
}

void add_moves(TakePlan& plan, const TakePass& pass) {
  std::ranges::copy(pass.new_moves, std::back_inserter(plan.moves));
  std::ranges::stable_sort(plan.moves, {}, &CameraMove::time);
}

// False if the pass has taught nothing.
bool improve(TakePlan& plan, const TakePass& pass, double rate) {
  add_moves(plan, pass);
  if (!pass.points.free_running) return !pass.new_moves.empty();
  Timetable times = plan.times;
  for (std::size_t camera = 0; camera < times.size(); ++camera) {
    correct_times(pass.offsets[camera], rate, times[camera]);
  }
  double change = 0;
  for (std::size_t camera = 0; camera < times.size(); ++camera) {
    for (std::size_t image = 0; image < times[camera].size(); ++image) {
      double& time = times[camera][image];
      if (camera == 0) time = plan.times[0][image] + std::round(time - plan.times[0][image]);
      change = std::max(change, std::abs(time - plan.times[camera][image]));
    }
  }
  const bool is_same =
      plan.free_running && change < kSettledFrames + kFramesPerPx * pass.points.error_px;
  plan.times = std::move(times);
  plan.free_running = true;
  return !is_same || !pass.new_moves.empty();
}

TakePlan with_shared_shutter(TakePlan plan) {
  for (std::vector<double>& times : plan.times) {
    const double lead =
        times.empty() ? 0 : times[times.size() / 2] - std::round(times[times.size() / 2]);
    for (double& time : times) time = std::round(time - lead);
  }
  plan.free_running = false;
  plan.shares_shutter = true;
  return plan;
}

// Free offsets always fit a little better, as they take up some of the calibration's errors.
bool is_as_good(const TakePass& shared, const TakePass& free) {
  const auto mean_error_px = [](const TakePass& pass) {
    double sum = 0;
    for (const auto& camera : pass.points.cameras) sum += camera.error_px * camera.blobs_used;
    return sum / static_cast<double>(blobs_used_in(pass));
  };
  return !shared.points.free_running && blobs_used_in(shared) >= 0.995 * blobs_used_in(free) &&
         mean_error_px(shared) < 1.04 * mean_error_px(free);
}

void add_timing(const std::vector<double>& planned, const std::vector<double>& by_stamps,
                double rate, TakePoints::CameraFigures& figures) {
  if (planned.empty()) return;
  figures.start_s = planned.front() / rate;
  figures.end_s = planned.back() / rate;
  double frames = 0;
  double periods = 0;
  for (std::size_t image = 1; image < planned.size(); ++image) {
    const double step = planned[image] - planned[image - 1];
    const double stamped_step = by_stamps[image] - by_stamps[image - 1];
    if (std::abs(step - stamped_step) > 0.5) {
      figures.slips_s.push_back(planned[image - 1] / rate);
    } else {
      frames += step;
      periods += std::abs(stamped_step - std::round(stamped_step)) < 0.04 ? std::round(stamped_step)
                                                                          : stamped_step;
    }
  }
  if (periods > 0) figures.drift = frames / periods - 1;
}

// Moves the times so that each camera starts where the rig says. Nothing unless it says so of any.
std::optional<Timetable> as_stated(const Rig& rig, Timetable times, double rate) {
  if (std::ranges::none_of(rig.cameras, [](const Camera& one) { return one.offset_s.has_value(); }))
    return std::nullopt;
  for (std::size_t camera = 0; camera < times.size(); ++camera) {
    if (times[camera].empty()) continue;
    const double start =
        rate * (rig.cameras[camera].offset_s.value_or(0) - rig.cameras[0].offset_s.value_or(0));
    const double shift = start - times[camera][0];
    for (double& time : times[camera]) time += shift;
  }
  return times;
}

// Passes through one take, each with what the ones before have shown.
class TakeReconstruction {
 public:
  TakeReconstruction(Rig rig, const StoredFootage& footage, const ReconstructOptions& options,
                     const std::function<void(double)>& progress)
      : rig_(std::move(rig)), footage_(footage), options_(options), progress_(progress) {}

  TakePoints run() && {
    choose_starts();
    const Timetable by_stamps = plan_.times;
    settle();
    adjust();
    if (plan_.free_running) try_shared_shutter();
    TakePoints points = std::move(pass_->points);
    if (plan_.free_running) trace_take(rig_, plan_, footage_, points);
    for (std::size_t camera = 0; camera < rig_.cameras.size(); ++camera) {
      const Rigid3 last_pose = points.rig.cameras[camera].camera_from_world;
      points.rig.cameras[camera] = rig_.cameras[camera];
      if (!plan_.moves.empty()) points.rig.cameras[camera].camera_from_world = last_pose;
    }
    points.moves = std::move(plan_.moves);
    points.passes = passes_;
    points.found_readout = found_readout_;
    points.refined_lenses = refined_lenses_;
    for (std::size_t camera = 0; camera < points.cameras.size(); ++camera) {
      add_timing(plan_.times[camera], by_stamps[camera], options_.rate, points.cameras[camera]);
      points.cameras[camera].rivalry = rivalry_.empty() ? 0 : rivalry_[camera];
    }
    return points;
  }

 private:
  TakePass pass_by(const TakePlan& plan) {
    const double left = std::pow(0.5, passes_++);
    return run_pass(rig_, footage_, plan, options_, [&](double share) {
      if (progress_) progress_(1 - left + left * share / 2);
    });
  }

  // Keeps these times if they put over `margin` times as many blobs into points as the best so far.
  bool try_times(Timetable times, bool is_lined_up, double margin = 1) {
    const bool is_uneven = !is_whole(times, 0) || std::ranges::any_of(times, skips_frames);
    TakePlan rival{.times = std::move(times),
                   .free_running = is_uneven || has_rolling_shutter(rig_),
                   .is_lined_up = is_lined_up};
    TakePass trial = pass_by(rival);
    if (pass_ && static_cast<double>(blobs_used_in(trial)) <=
                     margin * static_cast<double>(blobs_used_in(*pass_)))
      return false;
    plan_ = std::move(rival);
    pass_ = std::move(trial);
    return true;
  }

  void choose_starts() {
    const std::vector<Timetable> by_stamps = timetables_from_stamps(footage_.stamps, options_.rate);
    const std::optional<Timetable> stated = as_stated(rig_, by_stamps.back(), options_.rate);
    if (stated) {
      try_times(*stated, true);
    } else {
      for (const Timetable& times : by_stamps) try_times(times, false);
    }
    if (is_plainly_in_step(*pass_, options_.rate)) return;
    Timetable times = by_stamps.back();
    const FoundStarts found = find_starts(rig_, footage_, times, options_.rate);
    bool is_news = false;
    for (std::size_t camera = 0; camera < times.size(); ++camera) {
      for (double& time : times[camera]) time += found.shifts[camera];
      is_news = is_news || (!times[camera].empty() &&
                            std::abs(times[camera][0] - plan_.times[camera][0]) > 1.5);
    }
    // What a person or the sound has said gives way only to a clearly better fit.
    if (is_news && try_times(std::move(times), true, stated ? 1.15 : 0.97))
      rivalry_ = found.rivalry;
  }

  void settle() {
    for (std::size_t more = 0; improve(plan_, *pass_, options_.rate) && more + 1 < kMostPasses;
         ++more) {
      pass_.reset();
      pass_ = pass_by(plan_);
    }
  }

  // A better rig finds more points, which show it better again.
  void adjust() {
    for (int round = 0; round < kMostRigRounds; ++round) {
      Rig rig = rig_;
      TakePlan plan = plan_;
      const RigAdjustment made = adjust_rig(rig, plan, footage_, pass_->points, options_);
      if (!made.found_readout && !made.refined_lenses) {
        if (plan_.free_running) plan_ = std::move(plan);
        return;
      }
      if (!(made.error_px < made.error_before_px)) return;
      plan.free_running = true;
      std::swap(rig_, rig);
      TakePass trial = pass_by(plan);
      // A closer fit leaves out some strays too.
      if (blobs_used_in(trial) < 0.85 * blobs_used_in(*pass_)) {
        rig_ = std::move(rig);
        return;
      }
      found_readout_ = found_readout_ || made.found_readout;
      refined_lenses_ = refined_lenses_ || made.refined_lenses;
      plan_ = std::move(plan);
      pass_ = std::move(trial);
      if (made.error_px > 0.9 * made.error_before_px) return;
    }
  }

  void try_shared_shutter() {
    if (has_rolling_shutter(rig_) || std::ranges::any_of(plan_.times, skips_frames) ||
        !is_whole(plan_.times, kSharedShutterFrames + 4 * kFramesPerPx * pass_->points.error_px))
      return;
    TakePlan rival = with_shared_shutter(plan_);
    if (TakePass trial = pass_by(rival); is_as_good(trial, *pass_)) {
      plan_ = std::move(rival);
      pass_ = std::move(trial);
    }
  }

  Rig rig_;
  const StoredFootage& footage_;
  const ReconstructOptions& options_;
  const std::function<void(double)>& progress_;
  TakePlan plan_;
  std::optional<TakePass> pass_;
  std::size_t passes_ = 0;
  std::vector<double> rivalry_;
  bool found_readout_ = false;
  bool refined_lenses_ = false;
};

}  // namespace

TakePoints reconstruct_take(const Rig& rig, const StoredFootage& footage,
                            const ReconstructOptions& options,
                            const std::function<void(double)>& progress) {
  return TakeReconstruction(rig, footage, options, progress).run();
}

}  // namespace sinew::inline core
