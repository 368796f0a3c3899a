#pragma once

#include <filesystem>

#include "pipeline/cameras/video_points.hpp"
#include "pipeline/offline/verdict/findings.hpp"

namespace sinew::report {

// It does nothing for an empty path.
void write_reconstruct_report(const std::filesystem::path& path, const std::filesystem::path& rig,
                              const pipeline::VideoPoints& found,
                              std::span<const pipeline::Finding> findings);

}  // namespace sinew::report
