#include "core/camera/arrival_clock.hpp"

#include <algorithm>
#include <cmath>

namespace sinew::inline core {
namespace {

constexpr std::size_t kLagSeconds = 30;
// Over fewer seconds, a drift cannot be told from luck.
constexpr std::size_t kSecondsForDrift = 5;
constexpr double kMostClockDrift = 500e-6;
// A step of this size is a clock that was set, a buffer that was emptied or a new route.
constexpr double kClockStepS = 0.02;
// Lateness that lasts this long is no longer a queue.
constexpr double kLongestQueueS = 2;

}  // namespace

ArrivalClock::Reading ArrivalClock::observe(double sent_s, double arrived_s) {
  const Lag lag{sent_s, arrived_s - sent_s};
  const auto lateness = [&] {
    return lag.lag_s - anchor_.lag_s - drift_ * (sent_s - anchor_.sent_s);
  };
  const double late_s = least_.empty() ? -HUGE_VAL : lateness();
  const bool stays_late = late_s > kClockStepS && sent_s - last_timely_s_ > kLongestQueueS;
  if (late_s < -kClockStepS || sent_s < last_sent_s_ - kClockStepS || stays_late) least_.clear();
  last_sent_s_ = sent_s;
  if (late_s <= kClockStepS || least_.empty()) last_timely_s_ = sent_s;

  if (least_.empty() || std::floor(sent_s) > std::floor(least_.back().sent_s)) {
    least_.push_back(lag);
    if (least_.size() > kLagSeconds) least_.pop_front();
    fit_line();
  } else if (lag.lag_s < least_.back().lag_s) {
    least_.back() = lag;
    fit_line();
  }
  return {arrived_s - std::max(0.0, lateness()), std::max(0.0, -late_s)};
}

// Of all lines under the lags, the highest at their middle: the edge of their hull that spans it.
void ArrivalClock::fit_line() {
  drift_ = 0;
  const double middle_s = (least_.front().sent_s + least_.back().sent_s) / 2;
  double lowest_s = HUGE_VAL;
  for (const Lag& before : least_) {
    if (least_.size() < kSecondsForDrift || before.sent_s > middle_s) break;
    for (const Lag& later : least_) {
      if (later.sent_s <= middle_s) continue;
      const double slope = (later.lag_s - before.lag_s) / (later.sent_s - before.sent_s);
      const double height_s = before.lag_s + slope * (middle_s - before.sent_s);
      if (height_s >= lowest_s) continue;
      lowest_s = height_s;
      drift_ = std::clamp(slope, -kMostClockDrift, kMostClockDrift);
    }
  }
  anchor_ = std::ranges::min(
      least_, {}, [&](const Lag& lag) { return lag.lag_s - drift_ * (lag.sent_s - middle_s); });
}

}  // namespace sinew::inline core
