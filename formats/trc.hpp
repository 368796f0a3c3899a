#pragma once

#include "formats/marker_file.hpp"

namespace sinew {

// Call these through formats/marker_file.hpp.
MarkerFile read_trc(const std::filesystem::path& path);
void write_trc(const std::filesystem::path& path, const MarkerFile& file);

}  // namespace sinew
