#include "core/time/take_start.hpp"

#include <algorithm>
#include <cmath>

namespace sinew::inline core {

TakeStart TakeStart::after(std::size_t frames, double rate) const {
  const double later_s = static_cast<double>(frames) / rate;
  return {number(frames), seconds(rate) + later_s,
          timecode ? std::optional(timecode->after(later_s)) : std::nullopt};
}

TakeStart TakeStart::resampled(double rate, double new_rate) const {
  const std::int64_t origin = std::min<std::int64_t>(frame, 1);
  return {origin + std::llround(static_cast<double>(frame - origin) / rate * new_rate),
          seconds(rate), timecode};
}

}  // namespace sinew::inline core
