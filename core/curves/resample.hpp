#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <span>
#include <vector>

#include "core/curves/cubic.hpp"
#include "core/time/frame_range.hpp"

// Evenly spaced samples at another rate. A `stride` is the old rate over the new one.
namespace sinew::inline core {

inline bool lowers_rate(double stride) { return stride > 1.0001; }

// The weights of consecutive samples.
struct FilterTaps {
  std::size_t first = 0;
  std::vector<double> weights;
};

// The anti-alias filter, at a position within `run`. It has no delay, is flat up to 0.3 of the new
// rate, and stops what is above half of it. A run's first and last samples stay as they are.
FilterTaps anti_alias_taps(double at, double stride, const FrameRange& run);

// Cuts the samples into runs at gaps and at sudden jumps, which a filter would smear. `steps_m` has
// the distance from each sample to the next, or NaN where the two are not joined.
std::vector<FrameRange> continuous_runs(std::span<const double> steps_m);

// The run that has this sample.
const FrameRange& run_with(std::span<const FrameRange> runs, std::size_t sample);

// The value at a position between samples: filtered if the rate is lowered, and else on a cubic.
// It is absent next to an absent sample, which must be a run of its own.
template <class Value>
std::optional<Value> resample_at(const std::vector<std::optional<Value>>& samples,
                                 std::span<const FrameRange> runs, double at, double stride) {
  at = std::min(at, static_cast<double>(samples.size() - 1));
  if (std::abs(at - std::round(at)) < 1e-6) at = std::round(at);
  const auto before = static_cast<std::size_t>(at);
  const auto after = static_cast<std::size_t>(std::ceil(at));
  if (!samples[before] || !samples[after]) return {};
  const FrameRange& run = run_with(runs, before);
  if (after == run.end) return samples[std::lround(at)];
  if (lowers_rate(stride)) {
    const FilterTaps taps = anti_alias_taps(at, stride, run);
    Value sum = Value::Zero();
    for (std::size_t i = 0; i < taps.weights.size(); ++i)
      sum += taps.weights[i] * *samples[taps.first + i];
    return sum;
  }
  if (before == after) return samples[before];
  const Value& from = *samples[before];
  const Value& to = *samples[after];
  return catmull_rom<Value>(before > run.begin ? *samples[before - 1] : Value(2 * from - to), from,
                            to, after + 1 < run.end ? *samples[after + 1] : Value(2 * to - from),
                            at - static_cast<double>(before));
}

}  // namespace sinew::inline core
