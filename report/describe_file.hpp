#pragma once

#include <filesystem>

#include "core/body/motion.hpp"
#include "core/camera/camera.hpp"
#include "formats/character/character_file.hpp"
#include "formats/marker_file.hpp"
#include "report/report.hpp"

namespace sinew::report {

// Throws FileError unless the name ends in .c3d, .trc or .bvh.
void require_known_format(const std::filesystem::path& path);

// What a file holds, as `info` prints it and `convert` reports it.
Json describe(const formats::MarkerFile& file);
Json describe(const Motion& motion);
// Of a recorded take: its markers, and all that a TakeInfo has.
Json describe_take(const std::filesystem::path& path);
Json describe(const formats::CharacterSurvey& survey);
Json describe(const Rig& rig, const std::string& format);

// Any of those, for people.
void print_description(const Json& facts);

}  // namespace sinew::report
