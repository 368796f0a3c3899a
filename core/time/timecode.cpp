#include "core/time/timecode.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>

namespace sinew::inline core {
namespace {

// Sums of seconds fall this far short of a frame's start.
constexpr double kFrameRounding = 1e-6;

struct TimecodeCount {
  TimecodeCount(FrameRate rate, bool drop_frame)
      : second(std::max(1L, std::lround(rate.hz()))), dropped(drop_frame ? second / 15 : 0) {}

  std::int64_t second;
  std::int64_t dropped;
  std::int64_t minute = 60 * second - dropped;
  std::int64_t ten_minutes = 10 * minute + dropped;
  std::int64_t day = 144 * ten_minutes;
};

}  // namespace

Timecode Timecode::from_digits(const Digits& digits, FrameRate rate, bool drop_frame) {
  const TimecodeCount count(rate, drop_frame);
  const std::int64_t minutes = 60 * digits[0] + digits[1];
  const std::int64_t number = (60 * minutes + digits[2]) * count.second + digits[3];
  const std::int64_t skipped = count.dropped * (minutes - minutes / 10);
  return {rate, drop_frame, static_cast<double>(number - skipped)};
}

Timecode Timecode::of_day(double time_of_day_s, double capture_rate) {
  Timecode midnight{.is_time_of_day = true};
  for (const int rate : {24, 25, 30}) {
    if (std::lround(capture_rate) % rate == 0) midnight.rate = rate;
  }
  return midnight.after(time_of_day_s);
}

double Timecode::day_s() const {
  return static_cast<double>(TimecodeCount(rate, drop_frame).day) / rate;
}

double Timecode::seconds_since_midnight() const {
  return frames / rate - day_s() * std::floor(frames / rate / day_s());
}

double Timecode::seconds_until(double since_midnight_s) const {
  return std::remainder(since_midnight_s - frames / rate, day_s()) / pace;
}

Timecode::Digits Timecode::digits() const {
  const TimecodeCount count(rate, drop_frame);
  const std::int64_t frame =
      (std::llround(std::floor(frames + kFrameRounding)) % count.day + count.day) % count.day;
  const std::int64_t minutes_since_tenth =
      std::max<std::int64_t>(frame % count.ten_minutes - count.dropped, 0) / count.minute;
  const std::int64_t number =
      frame + count.dropped * (9 * (frame / count.ten_minutes) + minutes_since_tenth);
  const auto seconds = static_cast<int>(number / count.second);
  return {seconds / 3600, seconds / 60 % 60, seconds % 60, static_cast<int>(number % count.second)};
}

double Timecode::subframe() const {
  return std::max(frames - std::floor(frames + kFrameRounding), 0.0);
}

std::string Timecode::text() const {
  std::string text;
  for (const int part : digits()) {
    if (!text.empty()) text += drop_frame && text.size() == 8 ? ';' : ':';
    text += (part < 10 ? "0" : "") + std::to_string(part);
  }
  return text;
}

std::optional<Timecode::Digits> parse_timecode(std::string_view text) {
  constexpr Timecode::Digits kEnds{24, 60, 60, 120};
  Timecode::Digits digits{};
  const char* next = text.data();
  const char* const end = next + text.size();
  for (std::size_t i = 0; i < digits.size(); ++i) {
    const std::string_view separators = i == 3 ? ":;." : ":;";
    if (i > 0 && (next == end || separators.find(*next) == std::string_view::npos)) return {};
    if (i > 0) ++next;
    const auto [stop, error] = std::from_chars(next, end, digits[i]);
    if (error != std::errc() || digits[i] < 0 || digits[i] >= kEnds[i]) return {};
    next = stop;
  }
  return next == end ? std::optional(digits) : std::nullopt;
}

}  // namespace sinew::inline core
