#include "calibration/recordings.hpp"

#include <algorithm>

#include "core/math/statistics.hpp"

namespace sinew::calibration {
namespace {

constexpr std::size_t kStretches = 50;
constexpr std::size_t kRoughPoints = 450;
constexpr std::size_t kFinePoints = 3600;
constexpr double kLeastSlackPx = 0.06;

// Capture finds each marker on its own, so it is that way that the wand must have its length.
void scale_to_wand(Fit& fit) {
  if (fit.target.kind != TargetKind::kWand) return;
  std::vector<double> lengths;
  for (const Moment& moment : fit.moments) {
    std::array<std::vector<SightLine>, 2> ends;
    for (const Observation& seen : moment.observations) {
      if (seen.point != 0 && seen.point + 1 != fit.target.points.size()) continue;
      const CameraEstimate& station = fit.setup[seen.camera];
      ends[seen.point == 0 ? 0 : 1].push_back(
          {station.position(), station.ray(seen.glimpse.pixel)});
    }
    const auto first = meeting_point(ends[0]);
    const auto last = meeting_point(ends[1]);
    if (first && last) lengths.push_back((*last - *first).norm());
  }
  if (lengths.empty()) return;
  const double scale = fit.target.length() / median(std::move(lengths));
  for (CameraEstimate& station : fit.setup) station.camera_from_world.translation *= scale;
  for (Moment& moment : fit.moments) moment.world_from_target.translation *= scale;
}

}  // namespace

Recordings::Recordings(std::vector<TargetTrack> tracks, const Target& target)
    : tracks_(std::move(tracks)), target_(&target) {
  std::vector<double> all;
  for (const TargetTrack& track : tracks_) {
    for (const TargetView& view : track.views) all.push_back(view.time_s);
  }
  std::ranges::sort(all);
  const double middle = all[all.size() / 2];
  for (TargetTrack& track : tracks_) {
    for (TargetView& view : track.views) view.time_s -= middle;
  }
  for (std::size_t i = 1; i < kStretches; ++i) {
    // Between exposures, so that a slight change of the clocks moves no sample across.
    cuts_.push_back(all[i * all.size() / kStretches] - middle - tracks_[0].period_s / 2);
  }
}

std::vector<double> Recordings::times(const Setup& setup, std::size_t points) const {
  return shared_times(setup, tracks_, std::max<std::size_t>(points / target_->points.size(), 50));
}

std::vector<double> Recordings::times(const Setup& setup, std::size_t points, bool held_out) const {
  std::vector<double> chosen = times(setup, points);
  std::erase_if(chosen, [&](double time) {
    return ((std::ranges::upper_bound(cuts_, time) - cuts_.begin()) % 5 == 4) != held_out;
  });
  return chosen;
}

void Recordings::settle(Fit& fit, double slack_px) const {
  const std::vector<double> at = times(fit.setup, kRoughPoints, false);
  while (slack_px > 1) {
    refine(fit, tracks_, at, slack_px);
    slack_px /= 5;
  }
  // A round is linear in the clocks, which is good for about a period.
  for (int round = 0; round < 6; ++round) {
    const Setup before = fit.setup;
    refine(fit, tracks_, at, kLeastSlackPx);
    const auto rests = [](const CameraEstimate& a, const CameraEstimate& b) {
      return std::abs(a.clock.offset_s - b.clock.offset_s) < 5e-4;
    };
    if (std::ranges::equal(before, fit.setup, rests)) break;
  }
}

void Recordings::finish(Fit& fit) const {
  refine(fit, tracks_, times(fit.setup, kFinePoints, false), kLeastSlackPx);
  scale_to_wand(fit);
}

void Recordings::take_all(Fit& fit) const {
  refine(fit, tracks_, times(fit.setup, kFinePoints), kLeastSlackPx);
  scale_to_wand(fit);
}

Measures Recordings::test(const Setup& setup) const {
  const std::vector<double> at = times(setup, kFinePoints, true);
  return measure(observe(setup, tracks_, *target_, at, stray_tolerance_px(setup)), setup.size(),
                 *target_);
}

std::vector<Moment> Recordings::all_moments(const Setup& setup) const {
  return observe(setup, tracks_, *target_, times(setup, kFinePoints), stray_tolerance_px(setup));
}

}  // namespace sinew::calibration
