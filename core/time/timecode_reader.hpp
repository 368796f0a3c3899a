#pragma once

#include <deque>
#include <optional>

#include "core/time/timecode.hpp"

namespace sinew::inline core {

// One frame of timecode as a signal carries it, which is without its rate.
struct TimecodeReading {
  Timecode::Digits digits{};
  // False too where the signal cannot say.
  bool drop_frame = false;
  // When that frame began, by the clock of whatever carried it.
  double time_s = 0;
};

// Finds the rate of a signal from how its frames are counted and spaced.
class TimecodeReader {
 public:
  // Where the spacing is too uneven to tell 30 from 29.97, the rate of the carrier decides.
  explicit TimecodeReader(FrameRate carrier_rate = {}) : carrier_rate_(carrier_rate) {}

  // Nothing for the first second or so, and for digits that the rate does not have.
  std::optional<Timecode> read(const TimecodeReading& reading);

 private:
  void find_rate();

  FrameRate carrier_rate_;
  std::deque<TimecodeReading> recent_;
  std::optional<Timecode> kind_;
};

}  // namespace sinew::inline core
