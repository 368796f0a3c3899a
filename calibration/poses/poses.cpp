#include "calibration/poses/poses.hpp"

#include <algorithm>

#include "calibration/floor/floor.hpp"
#include "calibration/judge.hpp"
#include "calibration/recordings.hpp"
#include "core/math/statistics.hpp"

namespace sinew::calibration {
namespace {

Freedom pose_freedom(const PoseOptions& options) {
  Freedom freedom;
  freedom.spread.head<6>().setConstant(1);
  if (options.most_offset_s == 0) return freedom;
  freedom.spread[kClockOffset] = 0.1;
  freedom.spread[kClockDrift] = 1e-3;
  return freedom;
}

void free_lenses(Freedom& freedom, bool guessed) {
  freedom.spread[kFocal] = guessed ? 0.5 : 0.02;
  freedom.spread.segment<2>(kCentreX).setConstant(guessed ? 10 : 5);
  freedom.spread.segment<2>(kDistortion).setConstant(guessed ? 0.1 : 0.02);
}

Setup setup_of(const Rig& rig) {
  Setup setup;
  for (const Camera& camera : rig.cameras)
    setup.push_back({.lens = camera.lens,
                     .camera_from_world = camera.camera_from_world,
                     .readout_s = camera.readout_s});
  return setup;
}

PoseResult first_result(const Rig& rig, std::span<const TargetTrack> tracks, const Target& target) {
  PoseResult result{rig};
  for (std::size_t camera = 0; camera < tracks.size(); ++camera) {
    CameraFigures figures{tracks[camera].images, tracks[camera].views.size()};
    for (const TargetView& view : tracks[camera].views) {
      for (const std::optional<Vec2>& pixel : view.pixels) {
        if (pixel) figures.coverage.add(rig.cameras[camera].lens, *pixel);
      }
    }
    result.cameras.push_back(figures);
  }
  judge_tracks(tracks, target, result);
  return result;
}

std::vector<Footing> start(Setup& setup, const Recordings& recordings, const Target& target,
                           const PoseOptions& options) {
  std::vector<double> focals;
  for (const CameraEstimate& station : setup) focals.push_back(station.lens.focal.x());
  const double tolerance_px = options.lenses == LensRefinement::kAlways ? 6 : 3;
  return find_first_poses(setup, recordings.tracks(), target,
                          {tolerance_px / median(focals), options.most_offset_s});
}

bool all_sound(std::span<const Footing> footings) {
  return std::ranges::count(footings, Footing::kSound) == std::ssize(footings);
}

// Guessed lenses may be too far off to start from, so longer and shorter ones are tried as well.
std::optional<Fit> rough_fit(const Recordings& recordings, const Target& target,
                             const PoseOptions& options, PoseResult& result) {
  const bool guessed = options.lenses == LensRefinement::kAlways;
  std::optional<Fit> best;
  double least_px = INFINITY;
  std::vector<Footing> as_given;
  for (const double factor : {1.0, 0.55, 1.8}) {
    Fit fit{setup_of(result.rig), target, pose_freedom(options)};
    for (CameraEstimate& station : fit.setup)
      station.take(std::log(factor) * CameraStep::Unit(kFocal));
    const std::vector<Footing> footings = start(fit.setup, recordings, target, options);
    if (as_given.empty()) as_given = footings;
    if (all_sound(footings)) {
      if (guessed) free_lenses(fit.freedom, true);
      recordings.settle(fit, 30);
      const double error_px = recordings.test(fit.setup).errors.rms_px;
      if (error_px < 0.9 * least_px) best = std::move(fit);
      least_px = std::min(least_px, error_px);
    }
    if (!guessed || least_px < 0.5) break;
  }
  if (!best) judge_footings(as_given, target, result);
  return best;
}

// Frees more terms, if samples that have no part in either fit then come out clearly better.
bool try_freedom(Fit& fit, const Freedom& freedom, double slack_px, const Recordings& recordings) {
  // Fewer cannot tell a better lens from one that is bent to fit a small volume.
  constexpr std::size_t kLeastHeldOut = 40;
  const Measures kept = recordings.test(fit.setup);
  if (kept.moments < kLeastHeldOut) return false;
  Fit trial = fit;
  trial.freedom = freedom;
  recordings.settle(trial, slack_px);
  const Measures freed = recordings.test(trial.setup);
  double ratio = freed.errors.median_px / kept.errors.median_px;
  if (!kept.lengths.empty() && !freed.lengths.empty()) {
    ratio = std::sqrt(ratio * freed.lengths.back().error_m / kept.lengths.back().error_m);
  }
  if (!(ratio < 0.85)) return false;
  fit = std::move(trial);
  return true;
}

bool try_lenses(Fit& fit, const Recordings& recordings) {
  Freedom freedom = fit.freedom;
  free_lenses(freedom, false);
  return try_freedom(fit, freedom, 1.2, recordings);
}

bool try_readout(Fit& fit, const Recordings& recordings) {
  Freedom freedom = fit.freedom;
  freedom.spread.segment<2>(kReadout).setConstant(0.03);
  return try_freedom(fit, freedom, 1.2, recordings);
}

// A sensor is read along one axis. To a hundredth of a millisecond, and none that may be noise.
Vec2 rounded_readout(const Vec2& readout_s) {
  constexpr double kLeastReadoutS = 0.002;
  const int axis = std::abs(readout_s.x()) > std::abs(readout_s.y()) ? 0 : 1;
  if (std::abs(readout_s[axis]) < kLeastReadoutS) return Vec2::Zero();
  return std::round(1e5 * readout_s[axis]) / 1e5 * Vec2::Unit(axis);
}

// A single point leaves the scale open, so its distances are as sure as their ratio to the known
// one.
void add_uncertainties(const Fit& fit, const KnownDistance& known, double scale,
                       PoseResult& result) {
  const Uncertainty uncertainty(fit.setup, fit.moments, fit.target, fit.freedom);
  const auto span = [&](std::size_t a, std::size_t b) -> Vec3 {
    return fit.setup[a].position() - fit.setup[b].position();
  };
  for (std::size_t camera = 0; camera < fit.setup.size(); ++camera) {
    std::vector<double> deviations;
    for (std::size_t other = 0; other < fit.setup.size(); ++other) {
      if (other == camera) continue;
      std::vector<CameraStep> factors(fit.setup.size(), CameraStep::Zero());
      const auto add_distance = [&](std::size_t a, std::size_t b, double factor) {
        factors[a].segment<3>(kShiftX) += factor * span(a, b).normalized();
        factors[b].segment<3>(kShiftX) -= factor * span(a, b).normalized();
      };
      add_distance(camera, other, 1);
      if (fit.target.kind == TargetKind::kPoint) {
        add_distance(known.first, known.second,
                     -span(camera, other).norm() / span(known.first, known.second).norm());
      }
      deviations.push_back(scale * uncertainty.deviation(factors));
    }
    result.cameras[camera].uncertainty_m = median(std::move(deviations));
  }
}

void add_clocks_and_sweep(const Fit& fit, double scale, PoseResult& result) {
  const CameraClock& first = fit.setup.front().clock;
  for (std::size_t camera = 0; camera < fit.setup.size(); ++camera) {
    const CameraClock& clock = fit.setup[camera].clock;
    result.cameras[camera].clock = {clock.offset_s - first.offset_s, clock.drift - first.drift};
  }
  for (const Moment& moment : fit.moments) {
    result.sweep.emplace_back(scale * moment.world_from_target.translation);
  }
}

}  // namespace

PoseResult calibrate_poses(const Rig& lenses, std::vector<TargetTrack> tracks, const Target& target,
                           const PoseOptions& options) {
  PoseResult result = first_result(lenses, tracks, target);
  if (result.verdict.refused()) return result;
  const Recordings recordings(std::move(tracks), target);
  std::optional<Fit> fit = rough_fit(recordings, target, options, result);
  if (!fit) return result;
  options.progress(0.4);
  bool rolls = try_readout(*fit, recordings);
  // Wrong lenses can hide a shutter.
  if (options.lenses == LensRefinement::kAuto && try_lenses(*fit, recordings) && !rolls)
    rolls = try_readout(*fit, recordings);
  options.progress(0.6);
  recordings.finish(*fit);
  result.measures = recordings.test(fit->setup);
  recordings.take_all(*fit);
  options.progress(0.9);

  const Setup& setup = fit->setup;
  const KnownDistance& known = options.distance;
  const double scale =
      target.kind == TargetKind::kPoint
          ? known.length_m / (setup[known.first].position() - setup[known.second].position()).norm()
          : 1;
  result.fitted_moments = fit->moments.size();
  result.lenses_refined = fit->freedom.spread[kFocal] > 0;
  for (std::size_t i = 0; i < setup.size(); ++i) {
    Camera& camera = result.rig.cameras[i];
    if (result.lenses_refined) camera.lens = setup[i].lens;
    if (rolls) camera.readout_s = rounded_readout(setup[i].readout_s);
    camera.camera_from_world = setup[i].camera_from_world;
    camera.camera_from_world.translation *= scale;
    result.cameras[i].focal_change = std::expm1(setup[i].moved[kFocal]);
  }
  add_clocks_and_sweep(*fit, scale, result);
  add_uncertainties(*fit, known, scale, result);
  const Rigid3 new_from_old = set_floor(result.rig, guess_floor(result.rig, result.sweep),
                                        lenses.up.value_or(UpAxis::kPlusY));
  for (Vec3& point : result.sweep) point = new_from_old * point;

  judge_measures(target, result);
  if (!result.verdict.refused()) judge_support(target, result);
  if (options.lenses == LensRefinement::kAlways) {
    std::erase_if(result.verdict.warnings,
                  [](const Notice& n) { return n.kind == "lens_changed"; });
  }
  return result;
}

PoseResult check_poses(const Rig& rig, std::vector<TargetTrack> tracks, const Target& target,
                       const PoseOptions& options) {
  PoseResult result = first_result(rig, tracks, target);
  if (result.verdict.refused()) return result;
  const Recordings recordings(std::move(tracks), target);
  Fit fit{setup_of(rig), target};
  // The clocks are fitted with free poses, or they would make up for a camera that has moved.
  PoseResult anew{rig};
  const std::optional<Fit> free = rough_fit(recordings, target, options, anew);
  for (std::size_t i = 0; i < fit.setup.size() && free; ++i) {
    fit.setup[i].clock = free->setup[i].clock;
    fit.setup[i].noise_px = free->setup[i].noise_px;
  }
  options.progress(0.7);
  const std::vector<Moment> moments = recordings.all_moments(fit.setup);
  result.measures = measure(moments, rig.cameras.size(), target);
  add_clocks_and_sweep(fit, 1, result);
  for (const Moment& moment : moments) {
    if (moment.points.front()) result.sweep.push_back(*moment.points.front());
  }
  judge_measures(target, result);
  return result;
}

}  // namespace sinew::calibration
