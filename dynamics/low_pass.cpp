#include "dynamics/low_pass.hpp"

#include <algorithm>
#include <cmath>

namespace sinew::dynamics {
namespace {

// How long a heel takes to be loaded.
constexpr double kJoltSeconds = 0.03;

}  // namespace

LowPass::LowPass(std::span<const double> weights, double rate, double cutoff_hz) : rate_(rate) {
  const double cycles = std::clamp(cutoff_hz / rate, 0.002, 0.4);
  const double stiffness = SmoothingSpline::stiffness_for_cutoff(cycles);
  const auto reach = static_cast<std::size_t>(std::ceil(1.5 / cycles));
  Signal jolted(4 * reach + 1, Value::Zero());
  for (std::size_t f = 2 * reach; f + 1 < jolted.size(); ++f) {
    const double risen =
        std::min(1.0, static_cast<double>(f + 1 - 2 * reach) / (kJoltSeconds * rate));
    jolted[f + 1] = 2 * jolted[f] - jolted[f - 1] + Value::Constant(risen);
  }
  spline_.prepare(std::vector(jolted.size(), 1.0), stiffness);
  const Signal smoothed = smooth(jolted);
  lost_.resize(2 * reach + 1);
  for (Eigen::Index i = 0; i < lost_.size(); ++i)
    lost_[i] = jolted[reach + i][0] - smoothed[reach + i][0];
  lost_.normalize();
  spline_.prepare(weights, stiffness);
}

LowPass::Signal LowPass::smooth(Signal signal) {
  spline_.fit(signal);
  for (std::size_t f = 0; f < signal.size(); ++f) signal[f] = spline_.at(static_cast<double>(f));
  return signal;
}

LowPass::Signal LowPass::smooth(const Signal& path, std::span<const std::size_t> jolts) {
  Signal smoothed = smooth(path);
  const std::size_t reach = lost_.size() / 2;
  for (const std::size_t jolt : jolts) {
    if (jolt < reach / 2 || jolt + reach / 2 >= path.size()) continue;
    // As much of the jolt is put back as best explains what was taken out.
    const std::size_t first = jolt - std::min(jolt, reach);
    const std::size_t end = std::min(jolt + reach + 1, path.size());
    Value size = Value::Zero();
    for (std::size_t f = first; f < end; ++f)
      size += lost_[f + reach - jolt] * (path[f] - smoothed[f]);
    for (std::size_t f = first; f < end; ++f) {
      const double fade =
          ease(3 * static_cast<double>(std::min(f + reach - jolt, jolt + reach - f)) / reach);
      smoothed[f] += fade * lost_[f + reach - jolt] * size;
    }
  }
  return smoothed;
}

LowPass::Value LowPass::slope(const Signal& signal, std::size_t frame) const {
  const std::size_t f = std::clamp<std::size_t>(frame, 1, signal.size() - 2);
  const double beyond = static_cast<double>(frame) - static_cast<double>(f);
  return (signal[f + 1] - signal[f - 1]) * (rate_ / 2) + bend(signal, f) * (beyond / rate_);
}

LowPass::Value LowPass::bend(const Signal& signal, std::size_t frame) const {
  const std::size_t f = std::clamp<std::size_t>(frame, 1, signal.size() - 2);
  return (signal[f + 1] - 2 * signal[f] + signal[f - 1]) * (rate_ * rate_);
}

}  // namespace sinew::dynamics
