#pragma once

#include "formats/marker_file.hpp"

namespace sinew::formats {

// Call these through formats/marker_file.hpp.
MarkerFile read_trc(const std::filesystem::path& path, double given_rate);
void write_trc(const std::filesystem::path& path, const MarkerFile& file);

// After the header, a row for each frame: its number, its time, and each marker's X, Y and Z.
void write_marker_rows(const std::filesystem::path& path, const std::string& header,
                       const MarkerFile& file, char separator, std::string_view row_end);

}  // namespace sinew::formats
