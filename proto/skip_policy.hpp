#pragma once

namespace sinew::proto {

// Decides when the live frames that wait for a reader give way to the newest. A reader that pauses
// for a moment loses nothing, and one that keeps falling behind is kept at the present. Times are
// by a steady clock.
class SkipPolicy {
 public:
  bool is_slow(double now_s) const { return now_s < slow_until_s_; }

  // To be asked when the reader can take a frame, with when the oldest began to wait.
  bool should_skip(double queued_s, double now_s) {
    if (now_s - queued_s <= (is_slow(now_s) ? kSlowReadersWaitS : kLongestWaitS)) return false;
    slow_until_s_ = now_s + kSlowForS;
    return true;
  }

 private:
  static constexpr double kLongestWaitS = 0.4;
  static constexpr double kSlowReadersWaitS = 0.05;
  static constexpr double kSlowForS = 2;

  double slow_until_s_ = 0;
};

}  // namespace sinew::proto
