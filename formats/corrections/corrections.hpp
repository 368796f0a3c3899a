#pragma once

#include <filesystem>

#include "core/cleanup/repair.hpp"
#include "formats/text/toml_file.hpp"

namespace sinew::formats {

// walk.corrections.toml, beside walk.c3d.
std::filesystem::path corrections_beside(const std::filesystem::path& take);

// Those that touch the take's frames, in order. Throws FileError, naming the line.
std::vector<cleanup::Repair> read_corrections(const TomlFile& file, const MarkerTake& take);

}  // namespace sinew::formats
