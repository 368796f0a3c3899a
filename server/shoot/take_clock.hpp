#pragma once

#include <mutex>
#include <optional>

#include "core/time/timecode_clock.hpp"

namespace sinew::server {

// How one take's frames lie on the steady clock and in timecode. Any thread may call it.
class TakeClock {
 public:
  struct Reading {
    // From the take's time. It is empty until the first frame.
    ClockFit steady;
    // Of the first frame.
    Timecode timecode;
    // By the steady clock, once the take has been stopped.
    std::optional<double> end_s;
    // Its frames have come at another pace than the clock's, as from a source that was held up.
    bool has_slipped = false;
  };

  explicit TakeClock(double rate) : period_s_(1 / rate) {}

  // `timecode` is the frame's, or only its time of day until a signal is there.
  void add(double take_s, double captured_s, const Timecode& timecode) {
    const std::scoped_lock lock(mutex_);
    if (now_.steady.empty()) now_.timecode = timecode;
    // One that was merely late is left out of the lines, as are all that follow a slip.
    const bool is_off =
        !now_.steady.empty() && std::abs(captured_s - now_.steady.at(take_s)) > kSlipS;
    last_s_ = captured_s;
    if (is_off) {
      now_.has_slipped = now_.has_slipped || take_s > now_.steady.last_s() + kLongestLatenessS;
      return;
    }
    now_.steady.add(take_s, captured_s);
    if (timecode.is_time_of_day) return;
    fit_.add(take_s, timecode);
    now_.timecode = fit_.at(0);
  }

  void stop() {
    const std::scoped_lock lock(mutex_);
    now_.end_s = last_s_ + period_s_;
  }

  Reading read() const {
    const std::scoped_lock lock(mutex_);
    return now_;
  }

 private:
  static constexpr double kSlipS = 0.05;
  static constexpr double kLongestLatenessS = 2;

  double period_s_;
  mutable std::mutex mutex_;
  Reading now_;
  TimecodeFit fit_;
  double last_s_ = 0;
};

}  // namespace sinew::server
