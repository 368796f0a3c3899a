#include "core/reconstruct/reconstruct_take.hpp"

#include <algorithm>
#include <cmath>

#include "core/reconstruct/take_pass.hpp"

namespace sinew::inline core {
namespace {

constexpr std::size_t kMostPasses = 5;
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
      if (camera == 0) time = std::round(time);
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
      periods += std::round(stamped_step);
    }
  }
  if (periods > 0) figures.drift = frames / periods - 1;
}

}  // namespace

StoredFootage stored(const Footage& footage) {
  StoredFootage result;
  for (const std::vector<Exposure>& camera : footage) {
    std::vector<ExposureStamp>& stamps = result.stamps.emplace_back();
    for (const Exposure& exposure : camera) stamps.push_back({exposure.time_s, exposure.number});
  }
  result.centroids = [&footage](std::size_t camera, std::size_t image) {
    return std::span(footage[camera][image].centroids);
  };
  return result;
}

TakePoints reconstruct_take(const Rig& rig, const StoredFootage& footage,
                            const ReconstructOptions& options,
                            const std::function<void(double)>& progress) {
  std::size_t passes = 0;
  const auto run = [&](const TakePlan& plan) {
    const double left = std::pow(0.5, passes++);
    return run_pass(rig, footage, plan, options, [&](double share) {
      if (progress) progress(1 - left + left * share / 2);
    });
  };
  TakePlan plan;
  std::optional<TakePass> pass;
  for (Timetable& times : timetables_from_stamps(footage.stamps, options.rate)) {
    const bool has_own_rates = !is_whole(times, 0);
    TakePlan rival{std::move(times), {}, has_own_rates};
    TakePass trial = run(rival);
    if (pass && blobs_used_in(trial) <= blobs_used_in(*pass)) continue;
    plan = std::move(rival);
    pass = std::move(trial);
  }
  const Timetable by_stamps = plan.times;
  while (improve(plan, *pass, options.rate) && passes < kMostPasses) {
    pass.reset();
    pass = run(plan);
  }

  if (plan.free_running &&
      is_whole(plan.times, kSharedShutterFrames + 4 * kFramesPerPx * pass->points.error_px)) {
    TakePlan rival = with_shared_shutter(plan);
    if (TakePass trial = run(rival); is_as_good(trial, *pass)) {
      plan = std::move(rival);
      pass = std::move(trial);
    }
  }

  TakePoints points = std::move(pass->points);
  points.moves = std::move(plan.moves);
  points.passes = passes;
  for (std::size_t camera = 0; camera < points.cameras.size(); ++camera) {
    add_timing(plan.times[camera], by_stamps[camera], options.rate, points.cameras[camera]);
  }
  return points;
}

}  // namespace sinew::inline core
