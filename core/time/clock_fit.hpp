#pragma once

#include <cmath>

namespace sinew::inline core {

// The line from one clock's seconds to another's, by least squares. The two are taken to run alike
// until there is enough to tell otherwise, so a short, noisy stretch gives no wild pace.
class ClockFit {
 public:
  // Readings count less by a factor of e for each `memory_s` of their age.
  explicit ClockFit(double memory_s = HUGE_VAL) : memory_s_(memory_s) {}

  void add(double from_s, double to_s) {
    const double kept = empty() ? 0 : std::exp(-std::abs(from_s - last_s_) / memory_s_);
    const double ahead_s = from_s - mean_s_;
    weight_ = kept * weight_ + 1;
    mean_s_ += ahead_s / weight_;
    mean_offset_s_ += (to_s - from_s - mean_offset_s_) / weight_;
    spread_ = kept * spread_ + ahead_s * (from_s - mean_s_);
    covariance_ = kept * covariance_ + ahead_s * (to_s - from_s - mean_offset_s_);
    last_s_ = from_s;
  }

  bool empty() const { return weight_ == 0; }
  double last_s() const { return last_s_; }
  double pace() const { return 1 + covariance_ / (spread_ + kPriorS2); }
  double at(double from_s) const { return mean_s_ + mean_offset_s_ + pace() * (from_s - mean_s_); }
  double inverse_at(double to_s) const { return mean_s_ + (to_s - at(mean_s_)) / pace(); }

 private:
  // The square of 1 ms of jitter over 200 ppm of drift.
  static constexpr double kPriorS2 = 25;

  double memory_s_;
  double last_s_ = 0;
  double weight_ = 0;
  double mean_s_ = 0;
  double mean_offset_s_ = 0;
  double spread_ = 0;
  double covariance_ = 0;
};

}  // namespace sinew::inline core
