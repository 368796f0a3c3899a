#include "formats/marker_rules.hpp"

#include <fmt/core.h>

#include <array>

#include "formats/file.hpp"
#include "formats/text/words.hpp"

namespace sinew::formats {
namespace {

struct LengthUnit {
  std::string_view symbol;
  // How each spelling of its full name starts.
  std::string_view stem;
  double metres;
};

constexpr std::array<LengthUnit, 6> kLengthUnits{{{"mm", "millimet", 0.001},
                                                  {"cm", "centimet", 0.01},
                                                  {"dm", "decimet", 0.1},
                                                  {"m", "met", 1},
                                                  {"in", "inch", 0.0254},
                                                  {"ft", "feet", 0.3048}}};

const LengthUnit* unit_named(std::string_view words) {
  const std::string name = lower_case(words);
  for (const LengthUnit& unit : kLengthUnits) {
    if (name == unit.symbol || name.starts_with(unit.stem)) return &unit;
  }
  return nullptr;
}

const LengthUnit& length_unit(const std::filesystem::path& path, std::string_view words) {
  if (const LengthUnit* unit = unit_named(words)) return *unit;
  throw FileError(path,
                  fmt::format("the unit {} is none of mm, cm, dm, m, in and ft", excerpt(words)));
}

}  // namespace

std::string unnamed_point(std::size_t column) { return fmt::format("*{}", column); }

std::string name_to_write(const MarkerTake& take, std::size_t column) {
  return take.names[column].empty() ? unnamed_point(column) : take.names[column];
}

void set_unit(const std::filesystem::path& path, std::string_view words, MarkerFile& file) {
  file.unit_stated = !words.empty();
  file.unit = file.unit_stated ? length_unit(path, words).symbol : "mm";
}

double metres_per_unit(const std::filesystem::path& path, std::string_view unit) {
  return length_unit(path, unit).metres;
}

std::optional<double> find_length_unit(std::string_view words) {
  const LengthUnit* unit = unit_named(words);
  return unit == nullptr ? std::nullopt : std::optional(unit->metres);
}

void set_start_time(MarkerFile& file, double seconds) {
  if (std::abs(seconds) * file.take.rate < 1e13) file.take.start.time_s = seconds;
}

std::optional<double> parse_coordinate(std::string_view cell) {
  constexpr std::array<std::string_view, 6> kGaps{"na", "n/a", "#n/a", "null", "none", "-"};
  if (cell.empty()) return NAN;
  if (const auto value = parse_number(cell))
    return std::isfinite(*value) && std::abs(*value) > std::numeric_limits<float>::max()
               ? std::nullopt
               : value;
  return std::ranges::count(kGaps, lower_case(cell)) > 0 ? std::optional<double>(NAN)
                                                         : std::nullopt;
}

void check_take_size(const std::filesystem::path& path, std::size_t frames, std::size_t points) {
  if (points > kMostPoints) {
    throw FileError(path, fmt::format("{} points are over the limit of {}", points, kMostPoints));
  }
  if (frames > kMostSamples / std::max<std::size_t>(points, 1)) {
    throw FileError(path, fmt::format("{} frames of {} points are over the limit of {} samples",
                                      frames, points, kMostSamples));
  }
}

void check_frame_rate(const std::filesystem::path& path, double rate) {
  constexpr double kLowest = 0.001;
  constexpr double kHighest = 100'000;
  if (std::isnan(rate) || rate < kLowest || rate > kHighest) {
    throw FileError(path, fmt::format("the frame rate is {:g}, and must be from {} to {:g} Hz",
                                      rate, kLowest, kHighest));
  }
}

}  // namespace sinew::formats
