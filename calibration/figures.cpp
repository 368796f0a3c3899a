#include "calibration/figures.hpp"

#include <fmt/core.h>

#include "core/math/statistics.hpp"

namespace sinew::calibration {
namespace {

using PointPairs = std::vector<std::pair<std::size_t, std::size_t>>;

void add_length(std::string name, const PointPairs& pairs, std::span<const Moment> moments,
                const Target& target, std::vector<LengthFigures>& lengths) {
  Spread stated;
  std::vector<double> errors;
  for (const auto& [a, b] : pairs) {
    const double length = (target.points[a] - target.points[b]).norm();
    stated.add(length);
    for (const Moment& moment : moments) {
      if (!moment.points[a] || !moment.points[b]) continue;
      errors.push_back((*moment.points[a] - *moment.points[b]).norm() - length);
    }
  }
  if (errors.empty()) return;
  const double bias = median(errors);
  for (double& error : errors) error = std::abs(error);
  lengths.push_back({std::move(name), stated.mean(), stated.mean() + bias, median(errors),
                     quantile(errors, 0.95)});
}

std::vector<LengthFigures> measure_lengths(std::span<const Moment> moments, const Target& target) {
  const std::size_t count = target.points.size();
  std::vector<LengthFigures> lengths;
  if (target.kind == TargetKind::kBoard) {
    PointPairs halves;
    for (std::size_t i = 0; i < count / 2; ++i) halves.emplace_back(i, i + count / 2);
    add_length("half the board", halves, moments, target, lengths);
    return lengths;
  }
  const auto add_markers = [&](std::size_t a, std::size_t b) {
    add_length(fmt::format("markers {} to {}", a + 1, b + 1), {{a, b}}, moments, target, lengths);
  };
  for (std::size_t i = 0; i + 1 < count; ++i) add_markers(i, i + 1);
  if (count > 2) add_markers(0, count - 1);
  return lengths;
}

}  // namespace

PixelErrors summarise_errors(std::vector<double> errors_px) {
  if (errors_px.empty()) return {};
  PixelErrors summary{errors_px.size(), median(errors_px), quantile(errors_px, 0.95)};
  const std::size_t late = std::min(summary.count, std::max<std::size_t>(24, summary.count / 10));
  summary.late_px = median(std::vector(errors_px.end() - late, errors_px.end()));
  const double limit = std::max(1.0, 6 * summary.median_px);
  const std::size_t outliers =
      std::erase_if(errors_px, [&](double error) { return error > limit; });
  summary.outlier_share = static_cast<double>(outliers) / summary.count;
  for (double& error : errors_px) error *= error;
  summary.rms_px = std::sqrt(mean(errors_px));
  return summary;
}

Measures measure(std::span<const Moment> moments, std::size_t cameras, const Target& target) {
  std::vector<double> all;
  std::vector<std::vector<double>> by_camera(cameras);
  Measures measures{.lengths = measure_lengths(moments, target)};
  for (const Moment& moment : moments) {
    const std::size_t before = all.size();
    for (const Observation& seen : moment.observations) {
      if (!seen.error_px) continue;
      all.push_back(*seen.error_px);
      by_camera[seen.camera].push_back(*seen.error_px);
    }
    measures.moments += all.size() > before ? 1 : 0;
  }
  measures.errors = summarise_errors(std::move(all));
  for (std::vector<double>& errors : by_camera) {
    measures.cameras.push_back(summarise_errors(std::move(errors)));
  }
  return measures;
}

}  // namespace sinew::calibration
