#pragma once

#include <array>
#include <string>

#include "core/time/frame_rate.hpp"

namespace sinew::inline core {

// An instant by SMPTE timecode.
struct Timecode {
  // Hours, minutes, seconds and frames.
  using Digits = std::array<int, 4>;

  // Of the timecode, which a capture rate is usually a multiple of.
  FrameRate rate = 30;
  // At 29.97 Hz two numbers are skipped each minute but the tenth, to keep up with the clock.
  bool drop_frame = false;
  // Since midnight, with the part of a frame.
  double frames = 0;

  static Timecode from_digits(const Digits& digits, FrameRate rate, bool drop_frame = false);
  // For a capture that no generator is locked to: at 30, 25 or 24 frames, whichever suits its rate.
  static Timecode of_day(double time_of_day_s, double capture_rate);

  Timecode after(double seconds) const { return {rate, drop_frame, frames + seconds * rate}; }
  Digits digits() const;
  // How far into its frame it is, from 0 to 1.
  double subframe() const;
  // As "10:04:31:12", with a semicolon before drop frames.
  std::string text() const;
};

}  // namespace sinew::inline core
