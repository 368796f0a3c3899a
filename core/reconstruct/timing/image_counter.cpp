#include "core/reconstruct/timing/image_counter.hpp"

#include <algorithm>
#include <cmath>

namespace sinew::inline core {

std::int64_t ImageCounter::step(double stamp_s, std::int64_t usual) {
  constexpr double kLeastGain = 0.04;
  constexpr double kPeriodGain = kLeastGain * kLeastGain / 4;
  constexpr double kLeanGain = 0.25;
  constexpr double kLongestGap = 1e9;
  const double frames = (stamp_s - steady_s_.value_or(stamp_s)) / period_s_;
  // The clock was set anew.
  if (!steady_s_ || !(frames > -2 && frames < kLongestGap)) {
    steady_s_ = stamp_s;
    return usual;
  }
  const double excess = frames - static_cast<double>(usual);
  lean_ += kLeanGain * (std::clamp(excess, -1.0, 1.0) - lean_);
  const bool is_clear =
      std::abs(excess) > 0.6 + 3 * jitter_ || (std::abs(lean_) > 0.55 && images_ > 8);
  const std::int64_t step = is_clear ? std::max(0L, std::lround(frames)) : usual;
  if (step != usual) lean_ = 0;
  const double late = frames - static_cast<double>(step);
  images_ += 1;
  const double gain = std::max(kLeastGain, 1 / images_);
  jitter_ += gain * (1.25 * std::min(std::abs(late), 0.5) - jitter_);
  *steady_s_ += (static_cast<double>(step) + gain * late) * period_s_;
  period_s_ *= 1 + kPeriodGain * std::clamp(late, -0.5, 0.5);
  return step;
}

}  // namespace sinew::inline core
