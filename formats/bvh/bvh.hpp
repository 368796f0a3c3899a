#pragma once

#include <filesystem>

#include "core/body/motion.hpp"

namespace sinew::formats {

// A skeleton with fewer is a prop.
inline constexpr std::size_t kFewestBodyJoints = 10;

// A motion for each ROOT that has channels. Lengths are taken as centimetres and axes as they are.
// An End Site is its joint's tip. Position channels replace a joint's OFFSET; below the root, they
// and scale channels become the poses' shifts. A T-pose that was put before the motion gives way to
// the first true pose. Throws FileError; a doubt about the file is logged.
std::vector<Motion> read_bvh_roots(const std::filesystem::path& path);

// The same as one motion, in which several roots hang from a joint named "Scene".
Motion read_bvh(const std::filesystem::path& path);

// In centimetres, with continuous ZXY angles on every joint, and positions on the root and on any
// joint that slides.
void write_bvh(const std::filesystem::path& path, const Motion& motion);

}  // namespace sinew::formats
