#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace sinew::inline core {

// An Exposure without its centroids.
struct ExposureStamp {
  double time_s = 0;
  std::int64_t number = 0;
};

// For each camera, when each of its images was exposed, in frames from the first camera's first.
using Timetable = std::vector<std::vector<double>>;

// What the stamps alone suggest, in whole frames as far as the rates are the same. The first takes
// the stamps to be of one clock, if they overlap; the last, that the cameras started together.
std::vector<Timetable> timetables_from_stamps(std::span<const std::vector<ExposureStamp>> stamps,
                                              double rate);

// What a camera's offset from its timetable was believed to be, at a time of that timetable.
struct OffsetReading {
  double time = 0;
  double offset = 0;
  double variance = 0;
};

// Adds a smooth curve through the readings to a camera's times. The curve runs on to both ends, and
// steps where the readings do.
void correct_times(std::span<const OffsetReading> readings, double rate, std::span<double> times);

}  // namespace sinew::inline core
