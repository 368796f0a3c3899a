#include "formats/c3d/timecode.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "core/text/letters.hpp"
#include "formats/text/words.hpp"

namespace sinew::formats::c3d {
namespace {

// A capture at a broadcast rate is locked to a generator at one.
FrameRate timecode_rate(const Parameters& parameters, double rate) {
  const std::string standard = lower_case(parameters.text("timecode:standard"));
  double nominal = 30;
  if (standard == "pal") nominal = 25;
  if (standard.find("film") != std::string::npos) nominal = 24;
  const double subframes = parameters.number("timecode:subframesperframe").value_or(0);
  nominal = parameters.number("timecode:rate").value_or(nominal);
  const bool divides = subframes > 0 && std::abs(rate / subframes / nominal - 1) < 0.002;
  return divides ? rate / subframes : nominal;
}

// The group has no place for 29.97 beside 120 Hz, for drift, or for an instant between two frames
// of the capture. This text has: the frame that it is of, the rate, the frames since midnight, the
// pace, and 1 for a time of day.
constexpr const char* kExactTimecodeKey = "sinew:timecode";

// Nothing if another program has changed the group since.
std::optional<Timecode> exact_timecode(const Parameters& parameters, const Timecode& stated,
                                       std::int64_t field) {
  const std::string text = parameters.text(kExactTimecodeKey);
  std::string_view rest = text;
  std::array<double, 5> numbers{};
  for (double& number : numbers) number = parse_number(take_word(rest)).value_or(0);
  const Timecode exact{numbers[1], stated.drop_frame, numbers[2], numbers[3], numbers[4] != 0};
  if (numbers[0] != static_cast<double>(field) || !exact.is_sound()) return std::nullopt;
  return exact.digits() == stated.digits() ? std::optional(exact) : std::nullopt;
}

}  // namespace

std::optional<Timecode> read_timecode(const Parameters& parameters, std::int64_t first_frame,
                                      double rate) {
  const auto word = [&](const char* key, std::size_t index) {
    const double value = parameters.number(key, index).value_or(0);
    return value >= 0 && value < 65536 ? static_cast<int>(value) : 0;
  };
  Timecode::Digits digits{};
  for (std::size_t i = 0; i < digits.size(); ++i) digits[i] = word("timecode:timecodes", i);
  const FrameRate own_rate = timecode_rate(parameters, rate);
  if (word("timecode:used", 0) == 0 || !(own_rate >= 1 && own_rate <= 120)) return std::nullopt;
  const std::int64_t field =
      word("timecode:field_numbers", 0) + std::int64_t{65536} * word("timecode:field_numbers", 1);
  const Timecode stated =
      Timecode::from_digits(digits, own_rate, word("timecode:drop_frames", 0) != 0);
  const auto frames_on = static_cast<double>(first_frame - std::max<std::int64_t>(field, 1));
  if (const auto exact = exact_timecode(parameters, stated, field))
    return exact->after(frames_on / rate);
  // Vicon's programs write zeros where there was no timecode.
  if (std::ranges::max(digits) == 0) return std::nullopt;
  return stated.after((frames_on + word("timecode:offsets", 0)) / rate);
}

void write_timecode(const Timecode& timecode, std::size_t first_frame, double rate,
                    Parameters& parameters) {
  const auto [hours, minutes, seconds, frames] = timecode.digits();
  const long nominal = std::lround(timecode.rate.hz());
  const double subframes = rate / timecode.rate;
  const char* video = nominal == 25 ? "PAL" : "NTSC";
  parameters.set_word("timecode:used", 1);
  parameters.set_text("timecode:standard", nominal == 24 ? "FILM" : video);
  parameters.set_word("timecode:rate", nominal);
  parameters.set_word("timecode:drop_frames", timecode.drop_frame ? 1 : 0);
  parameters.set_column("timecode:subframesperframe", {std::lround(subframes)});
  parameters.set_column("timecode:timecodes", {hours, minutes, seconds, frames});
  const auto field = static_cast<long>(first_frame);
  parameters.set_column("timecode:field_numbers", {field % 65536, field / 65536});
  parameters.set_column("timecode:offsets",
                        {static_cast<long>(timecode.subframe() * subframes + 1e-3)});
  parameters.set_text(kExactTimecodeKey,
                      fmt::format("{} {} {} {} {:d}", field, timecode.rate.hz(), timecode.frames,
                                  timecode.pace, timecode.is_time_of_day));
}

}  // namespace sinew::formats::c3d
