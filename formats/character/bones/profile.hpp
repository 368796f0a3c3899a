#pragma once

#include <filesystem>
#include <memory>

#include "core/retarget/profile.hpp"
#include "formats/text/toml_file.hpp"

namespace sinew::formats {

// Relaxed, flat, grip, fist and point.
const std::map<std::string, HandPose>& named_hand_poses();

// The [profile] table of a bone file; null if it has none. Throws FileError, naming the line.
std::shared_ptr<const CharacterProfile> read_profile(const TomlFile& file);

}  // namespace sinew::formats
