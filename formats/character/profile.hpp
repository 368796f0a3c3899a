#pragma once

#include <filesystem>
#include <memory>

#include "core/retarget/profile.hpp"

namespace sinew::formats {

// The [profile] table of a bone file; null if it has none. Throws FileError, naming the line.
std::shared_ptr<const CharacterProfile> read_profile(const std::filesystem::path& path);

}  // namespace sinew::formats
