#pragma once

#include <array>

#include "formats/marker_file.hpp"
#include "formats/text/line_reader.hpp"

namespace sinew::formats {

inline constexpr std::string_view kMarkerCsvMark = "# sinew markers version ";
inline constexpr int kMarkerCsvVersion = 1;

// Where a marker's X, Y and Z are, and the metres in each one's unit.
struct MarkerColumns {
  std::array<std::size_t, 3> columns{};
  Vec3 metres = Vec3::Ones();
};

// What the top of a table says of its rows.
struct TableHeader {
  // With its names and no frames. Its rate is 0 if only the times tell it.
  MarkerFile file;
  char separator = ',';
  std::vector<MarkerColumns> markers;
  std::optional<std::size_t> frame_column, time_column;
  // Of the times, if the table names their unit.
  std::optional<double> seconds_per_unit;
  // If each column has a title.
  std::optional<std::size_t> title_count;
  std::optional<std::size_t> stated_frames;
  // The first row of numbers, if it had to be read.
  std::optional<std::string> first_row;
};

// Reads on until the rows begin.
TableHeader read_table_header(LineReader& lines);

}  // namespace sinew::formats
