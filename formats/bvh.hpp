#pragma once

#include <cstdint>
#include <filesystem>

#include "core/body/motion.hpp"

namespace sinew {

// What becomes of position channels below the root: only the first frame's count, or they are kept
// as the poses' shifts.
enum class BvhSlides : std::uint8_t { kDropped, kKept };

// Lengths are taken as centimetres and axes as they are. An End Site is its joint's tip. Position
// channels replace a joint's OFFSET. Throws FileError; a doubt about the file is logged.
Motion read_bvh(const std::filesystem::path& path, BvhSlides slides = BvhSlides::kDropped);

// In centimetres, with positions on the root alone and continuous ZXY angles on every joint.
void write_bvh(const std::filesystem::path& path, const Motion& motion);

}  // namespace sinew
