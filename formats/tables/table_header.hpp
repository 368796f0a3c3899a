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

// A bone in a table from Motive. Its columns are X, Y, Z and W, or 0 where there is none.
struct BoneColumns {
  std::string skeleton;
  std::string name;
  std::array<std::size_t, 4> rotation{};
  std::array<std::size_t, 3> position{};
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

  // From Motive. Its rotations are "Quaternion", or angles in an order such as "XYZ". Local ones
  // are on the bone's parent.
  std::vector<BoneColumns> bones;
  std::string rotation_type;
  bool is_local = false;
  double metres_per_unit = 1;
};

// By its first lines, which it reads.
bool is_from_motive(LineReader& lines);

// Reads on until the rows begin.
TableHeader read_table_header(LineReader& lines);

}  // namespace sinew::formats
