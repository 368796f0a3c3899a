#pragma once

#include <filesystem>

#include "core/body/skeleton_template.hpp"

namespace sinew::formats {

// A skeleton template as TOML, at its usual size. Both throw FileError, naming the line.
Skeleton read_template(const std::filesystem::path& path);
Skeleton parse_template(const std::string& text, const std::filesystem::path& path);

// The built-in template, from formats/templates/human.toml.
const Skeleton& human_skeleton();

}  // namespace sinew::formats
