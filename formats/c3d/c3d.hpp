#pragma once

#include "formats/marker_file.hpp"

namespace sinew::formats {

// Call these through formats/marker_file.hpp.
MarkerFile read_c3d(const std::filesystem::path& path, double given_rate);
void write_c3d(const std::filesystem::path& path, const MarkerFile& file);

}  // namespace sinew::formats
