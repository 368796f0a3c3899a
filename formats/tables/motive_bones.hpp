#pragma once

#include <filesystem>
#include <vector>

#include "core/body/motion.hpp"

namespace sinew::formats {

// Whether it is a CSV from Motive that has a skeleton's bones and no markers.
bool has_only_motive_bones(const std::filesystem::path& path);

// A motion for each skeleton, in metres and in the file's axes. Each root is named after its
// skeleton. Throws FileError.
std::vector<Motion> read_motive_bones(const std::filesystem::path& path);

}  // namespace sinew::formats
