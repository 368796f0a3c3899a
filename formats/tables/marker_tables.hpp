#pragma once

#include "formats/marker_file.hpp"

// Call these through formats/marker_file.hpp.
namespace sinew::formats {

// From Motive, Nexus or QTM, or any table with a time and titles such as "LASI X".
MarkerFile read_marker_table(const std::filesystem::path& path, double given_rate);
void write_marker_csv(const std::filesystem::path& path, const MarkerFile& file);

}  // namespace sinew::formats
