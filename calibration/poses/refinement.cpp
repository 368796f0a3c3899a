#include "calibration/poses/refinement.hpp"

#include <algorithm>

#include "core/math/random.hpp"
#include "core/math/rotation.hpp"
#include "core/math/statistics.hpp"

namespace sinew::calibration {
namespace {

// The cost of a moment grows with the square of its cameras, and its worth does not.
constexpr std::size_t kMostCamerasAMoment = 8;
constexpr double kOutlierNoises = 6;
// Of a round normal error, in standard deviations of one coordinate.
constexpr double kMedianErrorNoises = 1.177;

// A wand's inner markers only have to be near their stated places: its ends give the scale.
void measure_spacing(Target& wand, std::span<const Moment> moments) {
  for (std::size_t marker = 1; marker + 1 < wand.points.size(); ++marker) {
    std::vector<double> shares;
    for (const Moment& moment : moments) {
      const auto& points = moment.points;
      if (!points.front() || !points[marker] || !points.back()) continue;
      const Vec3 span = *points.back() - *points.front();
      shares.push_back((*points[marker] - *points.front()).dot(span) / span.squaredNorm());
    }
    if (shares.empty()) continue;
    wand.points[marker].x() = wand.points.front().x() + median(std::move(shares)) * wand.length();
  }
}

std::size_t points_to_place(const Target& target) {
  return target.kind == TargetKind::kBoard ? 5 : target.points.size();
}

// Lays the rigid target on its points, and measures each observation against that instead.
void place_target(const Fit& fit, Moment& moment) {
  std::vector<Vec3> own;
  std::vector<Vec3> found;
  for (std::size_t i = 0; i < moment.points.size(); ++i) {
    if (!moment.points[i]) continue;
    own.push_back(fit.target.points[i]);
    found.push_back(*moment.points[i]);
  }
  if (found.size() < points_to_place(fit.target)) moment.observations.clear();
  moment.world_from_target = fit_rigid(own, found);
  for (Observation& seen : moment.observations) {
    const Vec3 point = moment.world_from_target * fit.target.points[seen.point];
    seen.error_px = fit.setup[seen.camera].error_px(seen.glimpse.pixel, point);
  }
}

void measure_noise(Fit& fit, double slack_px) {
  std::vector<std::vector<double>> errors(fit.setup.size());
  for (const Moment& moment : fit.moments) {
    for (const Observation& seen : moment.observations) {
      errors[seen.camera].push_back(*seen.error_px);
    }
  }
  std::vector<double> noises(errors.size());
  for (std::size_t camera = 0; camera < errors.size(); ++camera) {
    noises[camera] = errors[camera].empty() ? 100 : median(errors[camera]) / kMedianErrorNoises;
  }
  // A camera that pulls the target to itself would otherwise gain weight round after round.
  const double least = std::max(0.8 * quantile(noises, 0.49), slack_px / kOutlierNoises);
  for (std::size_t camera = 0; camera < errors.size(); ++camera) {
    fit.setup[camera].noise_px = std::clamp(noises[camera], std::min(least, 100.0), 100.0);
  }
}

// Keeps the cameras that have been used least so far. `uses` counts them.
void keep_few_cameras(Moment& moment, std::vector<std::size_t>& uses, Random& random) {
  std::vector<std::pair<double, std::size_t>> ranked;
  for (const Observation& seen : moment.observations) {
    if (!ranked.empty() && ranked.back().second == seen.camera) continue;
    // By lot, so that the cameras do not fall into sets that never meet.
    ranked.emplace_back((uses[seen.camera] + 1) * random.uniform(1, 2), seen.camera);
  }
  std::ranges::sort(ranked);
  for (std::size_t i = 0; i < ranked.size(); ++i) {
    const std::size_t camera = ranked[i].second;
    if (i < kMostCamerasAMoment) {
      uses[camera] += 1;
    } else {
      std::erase_if(moment.observations, [&](const auto& seen) { return seen.camera == camera; });
    }
  }
}

bool is_held_fast(const Moment& moment, const Target& target) {
  std::vector<int> rays(target.points.size());
  std::size_t points = 0;
  for (const Observation& seen : moment.observations) points += ++rays[seen.point] == 2 ? 1 : 0;
  return points >= points_to_place(target);
}

}  // namespace

double stray_tolerance_px(const Setup& setup) {
  const double noise = std::ranges::min(setup, {}, &CameraEstimate::noise_px).noise_px;
  return std::clamp(kOutlierNoises * noise, 1.0, 4.0);
}

void refine(Fit& fit, std::span<const TargetTrack> tracks, std::span<const double> times,
            double slack_px) {
  const double tolerance = std::max(slack_px, stray_tolerance_px(fit.setup));
  fit.moments = observe(fit.setup, tracks, fit.target, times, tolerance);
  if (fit.target.kind == TargetKind::kWand) measure_spacing(fit.target, fit.moments);
  for (Moment& moment : fit.moments) place_target(fit, moment);
  measure_noise(fit, slack_px);

  std::vector<std::size_t> uses(fit.setup.size());
  Random random(1);
  for (Moment& moment : fit.moments) {
    std::erase_if(moment.observations, [&](const Observation& seen) {
      return *seen.error_px > kOutlierNoises * fit.setup[seen.camera].noise_px;
    });
    keep_few_cameras(moment, uses, random);
  }
  std::erase_if(fit.moments,
                [&](const Moment& moment) { return !is_held_fast(moment, fit.target); });
  // A camera that fits badly would hold the world only loosely.
  const CameraEstimate& anchor = fit.setup[fit.freedom.anchor];
  const auto best = std::ranges::min_element(fit.setup, {}, &CameraEstimate::noise_px);
  if (anchor.noise_px > 3 * best->noise_px) fit.freedom.anchor = best - fit.setup.begin();
  adjust(fit.setup, fit.moments, fit.target, fit.freedom);
}

}  // namespace sinew::calibration
