#include "core/curves/resample.hpp"

#include <complex>
#include <cstdint>

namespace sinew::inline core {
namespace {

// Of a sinc under a Blackman window, in cycles per new sample and in new samples to either side.
constexpr double kSincCutoff = 0.41;
constexpr double kSincReach = 12;

// A jump is this long, and this many times the steps before and after it.
constexpr double kShortestJumpM = 0.05;
constexpr double kJumpRatio = 4;

}  // namespace

FilterTaps anti_alias_taps(double at, double stride, const FrameRange& run) {
  if (run.size() == 1) return {run.begin, {1}};
  stride = std::min(stride, static_cast<double>(run.size()));
  const auto low = static_cast<std::int64_t>(run.begin);
  const auto high = static_cast<std::int64_t>(run.end) - 1;
  const auto from = static_cast<std::int64_t>(std::ceil(at - kSincReach * stride));
  const auto to = static_cast<std::int64_t>(std::floor(at + kSincReach * stride));
  const std::int64_t first = std::max(from, low);
  std::vector<double> weights(std::min(to, high) - first + 1);

  // Turning these by a fixed step saves two sines for each tap.
  const double start = (static_cast<double>(from) - at) / stride;
  std::complex<double> wave = std::polar(1.0, 2 * kPi * kSincCutoff * start);
  std::complex<double> window = std::polar(1.0, kPi * start / kSincReach);
  const std::complex<double> wave_step = std::polar(1.0, 2 * kPi * kSincCutoff / stride);
  const std::complex<double> window_step = std::polar(1.0, kPi / kSincReach / stride);
  double total = 0;
  for (std::int64_t tap = from; tap <= to; ++tap, wave *= wave_step, window *= window_step) {
    const double phase = 2 * kPi * kSincCutoff * (static_cast<double>(tap) - at) / stride;
    double weight = (std::abs(phase) < 1e-5 ? 1 : wave.imag() / phase) *
                    (0.34 + 0.5 * window.real() + 0.16 * square(window.real()));
    total += weight;
    // Past an end the run is mirrored through its end point, which keeps its place and speed.
    std::int64_t sample = tap;
    while (sample < low || sample > high) {
      const std::int64_t end = sample < low ? low : high;
      weights[end - first] += 2 * weight;
      weight = -weight;
      sample = 2 * end - sample;
    }
    weights[sample - first] += weight;
  }
  for (double& weight : weights) weight /= total;
  return {static_cast<std::size_t>(first), std::move(weights)};
}

std::vector<FrameRange> continuous_runs(std::span<const double> steps_m) {
  const auto step = [&](std::size_t i) { return i < steps_m.size() ? steps_m[i] : std::nan(""); };
  std::vector<FrameRange> runs{{0, 1}};
  for (std::size_t i = 0; i < steps_m.size(); ++i) {
    const bool jumps =
        step(i) > kShortestJumpM && step(i) > kJumpRatio * std::fmax(step(i - 1), step(i + 1));
    if (jumps || std::isnan(step(i))) runs.push_back({i + 1, i + 1});
    ++runs.back().end;
  }
  return runs;
}

const FrameRange& run_with(std::span<const FrameRange> runs, std::size_t sample) {
  return *std::ranges::upper_bound(runs, sample, {}, &FrameRange::end);
}

}  // namespace sinew::inline core
