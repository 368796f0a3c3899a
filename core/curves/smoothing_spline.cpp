#include "core/curves/smoothing_spline.hpp"

#include <algorithm>
#include <cmath>

#include "core/curves/cubic.hpp"

namespace sinew::inline core {
namespace {

constexpr std::array kAtKnot{1.0 / 6, 4.0 / 6, 1.0 / 6};
constexpr std::array kJerk{-1.0, 3.0, -3.0, 1.0};
// Faint penalties on slope and curvature keep a fit to one or two samples determined.
constexpr std::array kSlope{-1.0, 1.0};
constexpr double kFaint = 1e-9;

template <std::size_t N>
void add_row(std::vector<std::array<double, 4>>& band, std::size_t first,
             const std::array<double, N>& row, double weight) {
  for (std::size_t a = 0; a < N; ++a) {
    for (std::size_t b = a; b < N; ++b) band[first + a][b - a] += weight * row[a] * row[b];
  }
}

}  // namespace

double SmoothingSpline::stiffness_for_cutoff(double cycles_per_sample) {
  const double half_step = kPi * cycles_per_sample;
  return square((2 + std::cos(2 * half_step)) / 3) / std::pow(2 * std::sin(half_step), 6);
}

void SmoothingSpline::prepare(std::span<const double> weights, double stiffness) {
  weights_.assign(weights.begin(), weights.end());
  const std::size_t size = weights.size() + 3;
  band_.assign(size, {});
  for (std::size_t i = 0; i < weights.size(); ++i) {
    add_row(band_, i, kAtKnot, weights[i]);
    add_row(band_, i, kJerk, stiffness);
    add_row(band_, i, kSlope, kFaint);
    add_row(band_, i + 1, kSlope, kFaint);
  }
  for (std::size_t i = 0; i < size; ++i) {
    auto& column = band_[i];
    const std::size_t reach = std::min<std::size_t>(3, size - 1 - i);
    for (std::size_t a = 1; a <= reach; ++a) {
      const double factor = column[a] / column[0];
      for (std::size_t b = a; b <= reach; ++b) band_[i + a][b - a] -= factor * column[b];
      column[a] = factor;
    }
  }
}

void SmoothingSpline::solve_in_place() {
  const std::size_t size = band_.size();
  for (std::size_t i = 0; i < size; ++i) {
    for (std::size_t k = 1; k < 4 && i + k < size; ++k)
      control_[i + k] -= band_[i][k] * control_[i];
  }
  for (std::size_t i = size; i-- > 0;) {
    control_[i] /= band_[i][0];
    for (std::size_t k = 1; k < 4 && i + k < size; ++k)
      control_[i] -= band_[i][k] * control_[i + k];
  }
}

void SmoothingSpline::fit(std::span<const Value> samples) {
  control_.assign(band_.size(), Value::Zero());
  for (std::size_t i = 0; i < samples.size(); ++i) {
    for (std::size_t k = 0; k < 3; ++k) control_[i + k] += weights_[i] * kAtKnot[k] * samples[i];
  }
  solve_in_place();
}

std::size_t SmoothingSpline::span_of(double position) const {
  return std::min(static_cast<std::size_t>(std::max(position, 0.0)), weights_.size() - 1);
}

SmoothingSpline::Value SmoothingSpline::at(double position) const {
  const std::size_t first = span_of(position);
  const auto blend = b_spline_shares(position - static_cast<double>(first));
  Value value = Value::Zero();
  for (std::size_t k = 0; k < 4; ++k) value += blend[k] * control_[first + k];
  return value;
}

void SmoothingSpline::shares_at(double position, std::vector<double>& shares) {
  // The normal matrix is symmetric, so one solve for the basis gives the whole row of the fit.
  const std::size_t first = span_of(position);
  const auto blend = b_spline_shares(position - static_cast<double>(first));
  control_.assign(band_.size(), Value::Zero());
  for (std::size_t k = 0; k < 4; ++k) control_[first + k][0] = blend[k];
  solve_in_place();
  shares.assign(weights_.size(), 0);
  for (std::size_t i = 0; i < shares.size(); ++i) {
    for (std::size_t k = 0; k < 3; ++k) shares[i] += weights_[i] * kAtKnot[k] * control_[i + k][0];
  }
}

}  // namespace sinew::inline core
