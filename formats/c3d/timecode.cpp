#include "formats/c3d/timecode.hpp"

#include <algorithm>
#include <cmath>

#include "core/text/letters.hpp"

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
  const bool says_so = word("timecode:used", 0) > 0 && std::ranges::max(digits) > 0;
  if (!says_so || !(own_rate >= 1 && own_rate <= 120)) return std::nullopt;
  const std::int64_t field =
      word("timecode:field_numbers", 0) + std::int64_t{65536} * word("timecode:field_numbers", 1);
  const std::int64_t frames_on =
      first_frame - std::max<std::int64_t>(field, 1) + word("timecode:offsets", 0);
  return Timecode::from_digits(digits, own_rate, word("timecode:drop_frames", 0) != 0)
      .after(static_cast<double>(frames_on) / rate);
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
}

}  // namespace sinew::formats::c3d
