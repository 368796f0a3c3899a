#pragma once

#include <filesystem>
#include <span>
#include <string_view>

#include "core/physics/effects.hpp"

namespace sinew::formats {

class TomlFile;

inline constexpr std::array<std::string_view, 4> kEffectTables{"spring", "cloth", "emitter",
                                                               "wind"};

// Those tables of a document that may hold others. A key in them that is unknown is refused,
// unless it is among `callers_keys`. Both throw FileError.
Effects read_effects(const TomlFile& file, std::span<const std::string_view> callers_keys = {});

// A file with a version and effects alone.
Effects read_effects_file(const std::filesystem::path& path);

}  // namespace sinew::formats
