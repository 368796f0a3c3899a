#pragma once

#include "formats/marker_file.hpp"
#include "formats/text/line_reader.hpp"

namespace sinew {

inline constexpr std::string_view kMarkerCsvMark = "# sinew markers version ";
inline constexpr int kMarkerCsvVersion = 1;

// What the top of a table says of its rows.
struct TableHeader {
  // With its names and no frames. Its rate is 0 if only the times tell it.
  MarkerFile file;
  char separator = ',';
  // Each marker's X; Y and Z follow.
  std::vector<std::size_t> columns;
  std::optional<std::size_t> frame_column, time_column;
  std::optional<std::size_t> stated_frames;
  // The first row of numbers, if it had to be read.
  std::optional<std::string> first_row;
};

// Reads on until the rows begin.
TableHeader read_table_header(LineReader& lines);

}  // namespace sinew
