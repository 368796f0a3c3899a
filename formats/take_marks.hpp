#pragma once

#include <filesystem>
#include <vector>

#include "core/body/motion.hpp"
#include "formats/marker_file.hpp"

namespace sinew::formats {

// The events of a C3D, or the marks of a recorded take, which was read from `path`. Their times
// count from the file's first frame. Throws FileError.
std::vector<Mark> marks_of(const MarkerFile& file, const std::filesystem::path& path);

}  // namespace sinew::formats
