#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "formats/marker_file.hpp"

// What the readers and writers of every marker format agree on.
namespace sinew::formats {

// The name of a point that has none: "*0" for the first column.
std::string unnamed_point(std::size_t column);
std::string name_to_write(const MarkerTake& take, std::size_t column);

// Sets the unit from the file's own words for it, such as "Millimeters" or nothing.
void set_unit(const std::filesystem::path& path, std::string_view words, MarkerFile& file);
double metres_per_unit(const std::filesystem::path& path, std::string_view unit);
// The same, with nothing for words that are no unit of length.
std::optional<double> find_length_unit(std::string_view words);

// A time that is too large to tell the frames apart is no clock, and is ignored.
void set_start_time(MarkerFile& file, double seconds);

// Ends the message for a file that leaves its rate in doubt.
inline constexpr const char* kWhichRateAdvice =
    "; say which rate is right with `sinew convert --from-rate`";

// Absent for the values that writers put in a gap: all zeros, not a number, or 9999999.
inline Sample stored_sample(const Vec3& stored, const Vec3& metres) {
  constexpr double kCortexGap = 9999999;
  if (!stored.allFinite() || (stored.array() == 0).all() || stored.x() == kCortexGap) return {};
  return Vec3(stored.cwiseProduct(metres));
}

inline Sample stored_sample(const Vec3& stored, double metres) {
  return stored_sample(stored, Vec3(metres, metres, metres));
}

// Of a table's cell. A gap, such as an empty cell or N/A, is not a number; any other text is
// nothing.
std::optional<double> parse_coordinate(std::string_view cell);

// Rows that a table's frame numbers or times may skip, in all.
inline constexpr std::size_t kMostSkippedFrames = 100'000;

// Each throws FileError past a limit.
void check_take_size(const std::filesystem::path& path, std::size_t frames, std::size_t points);
void check_frame_rate(const std::filesystem::path& path, double rate);

}  // namespace sinew::formats
