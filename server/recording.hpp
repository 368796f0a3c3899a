#pragma once

#include <filesystem>

#include "pipeline/take.hpp"
#include "server/service.hpp"

namespace sinew {

// A file that loops in real time: a labelled take, an unlabelled one with the actor to look for
// among `options.subjects`, or a BVH motion. Throws FileError.
Show show_recording(const std::filesystem::path& path, const TakeOptions& options);

}  // namespace sinew
