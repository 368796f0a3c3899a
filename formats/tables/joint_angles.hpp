#pragma once

#include <filesystem>

#include "core/body/motion.hpp"

namespace sinew::formats {

// Whether the name ends in .bvh, .csv or .mot.
bool is_motion_output(const std::filesystem::path& path);

// As BVH; as CSV, with that format's angles for every joint; or as OpenSim's MOT, with the
// coordinates of its usual full-body models, which needs an actor's skeleton. The tables have the
// take's times, and positions are in the motion's own axes. Throws FileError.
void write_motion(const std::filesystem::path& path, const Motion& motion);

// For the header of a MOT; empty if the motion has no timecode.
std::string mot_timecode_line(const Motion& motion);

}  // namespace sinew::formats
