#pragma once

#include <cmath>
#include <optional>

#include "core/time/timecode.hpp"
#include "sinew/v1/watch.pb.h"

namespace sinew::proto {

inline void pack(const Timecode& timecode, v1::Timecode& message) {
  message.set_text(timecode.text());
  message.set_rate(timecode.rate);
  message.set_drop_frame(timecode.drop_frame);
  message.set_frames(timecode.frames);
  message.set_drift_ppm(static_cast<float>(1e6 * (timecode.pace - 1)));
  message.set_locked(!timecode.is_time_of_day);
}

// Nothing for one that is empty or damaged.
inline std::optional<Timecode> unpack(const v1::Timecode& message) {
  const Timecode timecode{message.rate(), message.drop_frame(), message.frames(),
                          1 + 1e-6 * message.drift_ppm(), !message.locked()};
  return timecode.is_sound() ? std::optional(timecode) : std::nullopt;
}

}  // namespace sinew::proto
