#pragma once

#include <filesystem>

#include "core/body/motion.hpp"

namespace sinew {

// Lengths are taken as centimetres and axes as they are. An End Site is its joint's tip. Position
// channels replace a joint's OFFSET; below the root only those of the first frame count.
// Throws FileError; a doubt about the file is logged.
Motion read_bvh(const std::filesystem::path& path);

// In centimetres, with positions on the root alone and continuous ZXY angles on every joint.
void write_bvh(const std::filesystem::path& path, const Motion& motion);

}  // namespace sinew
