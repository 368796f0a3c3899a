#pragma once

#include <Eigen/Core>
#include <array>
#include <span>
#include <vector>

namespace sinew::inline core {

// A uniform cubic B-spline with a knot at every sample, fitted by weighted least squares with a
// penalty on its jerk. A parabola passes unchanged; a sample of weight 0 is interpolated over.
// Time and memory are linear in the number of samples.
class SmoothingSpline {
 public:
  using Value = Eigen::Vector4d;

  // The penalty that halves a sine of this many cycles per sample (below 0.5), at weight 1.
  static double stiffness_for_cutoff(double cycles_per_sample);

  // Sets the weights, one per sample and at least one positive, for the fits that follow.
  void prepare(std::span<const double> weights, double stiffness);

  void fit(std::span<const Value> samples);

  // The last fit at `position`, counted in samples from the first.
  Value at(double position) const;

  // Each sample's share in the value at `position`, whatever the samples are.
  void shares_at(double position, std::vector<double>& shares);

 private:
  void solve_in_place();
  std::size_t span_of(double position) const;

  std::vector<double> weights_;
  // The normal matrix as L D L^T: [i][0] is D(i), and [i][k] is L(i + k, i).
  std::vector<std::array<double, 4>> band_;
  std::vector<Value> control_;
};

}  // namespace sinew::inline core
