#pragma once

#include <filesystem>
#include <span>

#include "core/solve/take/ray_matcher.hpp"

namespace sinew::formats {

// What the cameras of a recorded take saw beside these markers, in the frames that lack some. The
// markers are a stretch of the take, with +Y up. A camera counts only in frames in which it agrees
// with them, so not while it is bumped or out of step. Throws FileError.
SpareRays read_spare_rays(const std::filesystem::path& path,
                          std::span<const MarkerTake* const> markers);

}  // namespace sinew::formats
