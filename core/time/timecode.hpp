#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>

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
  // Its seconds in one of the capture's, where the two run on different crystals.
  double pace = 1;
  // It is only a machine's time of day, which other recorders do not share.
  bool is_time_of_day = false;

  static Timecode from_digits(const Digits& digits, FrameRate rate, bool drop_frame = false);
  // For a capture that no generator is locked to: at 30, 25 or 24 frames, whichever suits its rate.
  static Timecode of_day(double time_of_day_s, double capture_rate);

  Timecode after(double seconds) const {
    return {rate, drop_frame, frames + seconds * pace * rate, pace, is_time_of_day};
  }
  // As a clock would count them, and as a broadcast WAV does.
  double seconds_since_midnight() const;
  double day_s() const;
  // The capture's seconds until that time since midnight, by the shorter way round the day.
  double seconds_until(double since_midnight_s) const;
  // Its numbers are such as a generator could have.
  bool is_sound() const {
    return rate >= 1 && rate <= 120 && frames > -1e9 && frames < 1e9 && pace > 0.5 && pace < 2;
  }
  bool counts_like(const Timecode& other) const {
    return rate.hz() == other.rate.hz() && drop_frame == other.drop_frame;
  }
  Digits digits() const;
  // How far into its frame it is, from 0 to 1.
  double subframe() const;
  // As "10:04:31:12", with a semicolon before drop frames.
  std::string text() const;
};

// "10:04:31:12", also with a semicolon or a dot before the frames.
std::optional<Timecode::Digits> parse_timecode(std::string_view text);

}  // namespace sinew::inline core
