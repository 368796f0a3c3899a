#pragma once

#include <cstdint>
#include <optional>

#include "core/time/timecode.hpp"

namespace sinew::inline core {

// When a first frame is, by each of a take's clocks. It goes with all that is made from the take.
struct TakeStart {
  // The number that the file gives it.
  std::int64_t frame = 1;
  // Only if the file has times apart from its frame numbers.
  std::optional<double> time_s;
  std::optional<Timecode> timecode;

  // Without such times, time 0 is frame 1, or the first frame where the numbers start lower.
  double seconds(double rate) const {
    return time_s.value_or(frame > 1 ? static_cast<double>(frame - 1) / rate : 0);
  }
  // The number of the frame with that index.
  std::int64_t number(std::size_t index) const { return frame + static_cast<std::int64_t>(index); }

  // Of what is left without the first `frames`.
  TakeStart after(std::size_t frames, double rate) const;
  // The same instant, with the nearest number that it has at another rate.
  TakeStart resampled(double rate, double new_rate) const;
};

}  // namespace sinew::inline core
