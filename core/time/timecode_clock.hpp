#pragma once

#include <optional>
#include <vector>

#include "core/text/notice.hpp"
#include "core/time/clock_fit.hpp"
#include "core/time/timecode.hpp"

namespace sinew::inline core {

// One unbroken run of timecode against another clock. It runs on through midnight.
class TimecodeFit {
 public:
  explicit TimecodeFit(double memory_s = HUGE_VAL) : line_(memory_s) {}

  bool empty() const { return line_.empty(); }
  double last_s() const { return line_.last_s(); }
  void add(double time_s, const Timecode& timecode);
  // These two need a reading. By how many frames one is ahead of the line:
  double frames_ahead(double time_s, const Timecode& timecode) const;
  Timecode at(double time_s) const;

 private:
  ClockFit line_;
  Timecode kind_;
};

// Follows a timecode signal on the capture's clock, and counts on by itself while that is lost or
// disagrees. A signal that jumps is followed once it has run steadily for a second.
class TimecodeClock {
 public:
  // `time_s` is when that frame of timecode began.
  void observe(double time_s, const Timecode& timecode);
  // Nothing until there has been a signal.
  std::optional<Timecode> at(double time_s) const;
  // While it is held, no jump is followed, since a take has one count.
  void hold(bool is_held) { is_held_ = is_held; }
  // What has begun or ended by then. With `is_expected`, that no signal has come is news too.
  std::vector<Notice> take_notices(double now_s, bool is_expected);

 private:
  static constexpr double kMemoryS = 60;

  void tell_of_jump(double time_s, const Timecode& timecode);

  TimecodeFit fit_{kMemoryS};
  // The run that disagrees with it, and since when.
  TimecodeFit rival_{kMemoryS};
  double rival_since_s_ = 0;
  bool is_held_ = false;
  // When a reading last came, or was first asked for.
  std::optional<double> heard_s_;
  bool is_lost_ = false;
  // While its notice stands: when a reading last disagreed.
  std::optional<double> jumped_s_;
  std::vector<Notice> notices_;
};

}  // namespace sinew::inline core
