#pragma once

#include <span>
#include <vector>

#include "core/curves/smoothing_spline.hpp"
#include "core/math/types.hpp"

namespace sinew::dynamics {

// Takes the noise out of a signal before it is differentiated, without delaying it.
class LowPass {
 public:
  using Value = SmoothingSpline::Value;
  using Signal = std::vector<Value>;

  static Value padded(const Vec3& v) { return {v.x(), v.y(), v.z(), 0}; }

  // A weight for each frame, of which at least three are positive. It halves a sine of `cutoff_hz`.
  LowPass(std::span<const double> weights, double rate, double cutoff_hz);

  Signal smooth(Signal signal);
  // The same for a path whose acceleration may rise steeply at these frames, as at a footfall.
  // Plain smoothing would show that rise before the foot is down.
  Signal smooth(const Signal& path, std::span<const std::size_t> jolts);

  // Per second, and per second squared. The first and last frames go by their neighbours.
  Value slope(const Signal& signal, std::size_t frame) const;
  Value bend(const Signal& signal, std::size_t frame) const;

 private:
  double rate_;
  SmoothingSpline spline_;
  // What smoothing takes out of a path with a jolt at its middle, at a length of 1.
  Eigen::VectorXd lost_;
};

}  // namespace sinew::dynamics
