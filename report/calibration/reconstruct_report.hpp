#pragma once

#include <filesystem>

#include "pipeline/video_points.hpp"

namespace sinew {

// It does nothing for an empty path.
void write_reconstruct_report(const std::filesystem::path& path, const std::filesystem::path& rig,
                              const VideoPoints& found, const std::vector<std::string>& warnings);

}  // namespace sinew
