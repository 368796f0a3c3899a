#include "core/curves/arc_path.hpp"

#include <stdexcept>

namespace sinew::inline core {
namespace {

constexpr int kFewestHalvings = 3;
constexpr int kMostHalvings = 14;

Curve curve_through(std::span<const Vec3> points, bool closed) {
  if (closed && !points.empty() && points.front() == points.back())
    points = points.first(points.size() - 1);
  if (points.size() < (closed ? 3 : 2))
    throw std::invalid_argument("a path needs two points, and a closed one three");
  std::vector<CurveKey> keys;
  for (std::size_t i = 0; i < points.size() + (closed ? 1 : 0); ++i) {
    const Vec3& point = points[i % points.size()];
    const double chord = i == 0 ? 0 : (point - points[i - 1]).norm();
    if (i > 0 && chord < 1e-4)
      throw std::invalid_argument("two points in a row of the path are at one place");
    keys.push_back({i == 0 ? 0 : keys.back().time_s + chord, {point.x(), point.y(), point.z(), 0}});
  }
  return Curve(keys, {CurveKind::kNatural, closed ? Wrap::kLoop : Wrap::kHold});
}

}  // namespace

ArcPath::ArcPath(std::span<const Vec3> points, bool closed)
    : curve_(curve_through(points, closed)), parameters_{0}, lengths_{0} {
  for (const Curve::Piece& piece : curve_.pieces()) measure_to(piece.times[3], 0);
}

// In halves, for as long as that changes the length: so a hairpin gets many steps.
void ArcPath::measure_to(double end, int depth) {
  const double start = parameters_.back();
  const double middle = (start + end) / 2;
  const double whole = length_between(start, end);
  const double residual = length_between(start, middle) + length_between(middle, end) - whole;
  if (depth < kFewestHalvings || (depth < kMostHalvings && std::abs(residual) > 1e-8 * whole)) {
    measure_to(middle, depth + 1);
    measure_to(end, depth + 1);
    return;
  }
  lengths_.push_back(length() + whole);
  parameters_.push_back(end);
}

Vec3 ArcPath::velocity(double parameter) const {
  const auto& pieces = curve_.pieces();
  const auto& [times, values] = *std::ranges::partition_point(
      pieces.begin(), pieces.end() - 1,
      [&](const Curve::Piece& piece) { return piece.times[3] < parameter; });
  const double u = (parameter - times[0]) / (times[3] - times[0]);
  const CurveValue step = square(1 - u) * (values[1] - values[0]) +
                          2 * u * (1 - u) * (values[2] - values[1]) +
                          u * u * (values[3] - values[2]);
  return 3 * step.head<3>() / (times[3] - times[0]);
}

// By Gauss's rule of three points.
double ArcPath::length_between(double from, double to) const {
  const double middle = (from + to) / 2;
  const double aside = std::sqrt(0.6) * (to - from) / 2;
  return (to - from) / 18 *
         (8 * velocity(middle).norm() +
          5 * (velocity(middle - aside).norm() + velocity(middle + aside).norm()));
}

double ArcPath::parameter_at(double distance) const {
  if (curve_.style().wrap == Wrap::kLoop) distance -= length() * std::floor(distance / length());
  distance = std::clamp(distance, 0.0, length());
  const std::size_t i =
      std::upper_bound(lengths_.begin() + 1, lengths_.end() - 1, distance) - lengths_.begin() - 1;
  double parameter = std::lerp(parameters_[i], parameters_[i + 1],
                               (distance - lengths_[i]) / (lengths_[i + 1] - lengths_[i]));
  for (int step = 0; step < 8; ++step) {
    const double residual = lengths_[i] + length_between(parameters_[i], parameter) - distance;
    if (std::abs(residual) < 1e-10) break;
    parameter = std::clamp(parameter - residual / (velocity(parameter).norm() + 1e-9),
                           parameters_[i], parameters_[i + 1]);
  }
  return parameter;
}

Vec3 ArcPath::at(double distance) const {
  const Vec3 point = curve_.at(parameter_at(distance)).head<3>();
  const double beyond =
      curve_.style().wrap == Wrap::kLoop ? 0 : distance - std::clamp(distance, 0.0, length());
  return beyond == 0 ? point : Vec3(point + beyond * direction(distance));
}

Vec3 ArcPath::direction(double distance) const {
  return velocity(parameter_at(distance)).normalized();
}

}  // namespace sinew::inline core
