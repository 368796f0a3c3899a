#pragma once

#include <mutex>
#include <vector>

#include "core/time/timecode_clock.hpp"

namespace sinew::server {

// Seconds since the local midnight, at that time of the steady clock.
double time_of_day(double steady_s);

// The server's timecode: that of its signal, or else the time of day. Any thread may call it, and
// times are by the steady clock.
class TimecodeSource {
 public:
  // With `is_expected`, it is news that no signal comes.
  TimecodeSource(double capture_rate, bool is_expected)
      : capture_rate_(capture_rate), is_expected_(is_expected) {}

  void observe(double time_s, const Timecode& timecode);
  Timecode at(double time_s) const;
  // As in TimecodeClock.
  void hold(bool is_held);
  std::vector<Notice> take_notices();

 private:
  double capture_rate_;
  bool is_expected_;
  mutable std::mutex mutex_;
  TimecodeClock clock_;
};

}  // namespace sinew::server
