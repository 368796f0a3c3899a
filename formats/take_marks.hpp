#pragma once

#include <vector>

#include "core/body/motion.hpp"
#include "formats/marker_file.hpp"

namespace sinew::formats {

// The events of a C3D, or the marks of a recorded take. Their times count from its first frame.
std::vector<Mark> marks_of(const MarkerFile& file);

}  // namespace sinew::formats
