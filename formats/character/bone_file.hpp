#pragma once

#include <filesystem>

#include "core/humanoid/humanoid.hpp"

namespace sinew::formats {

// The TOML file that overrides what find_humanoid would guess. Throws FileError.
HumanoidHints read_bone_file(const std::filesystem::path& path);

}  // namespace sinew::formats
