#pragma once

#include <filesystem>

#include "core/humanoid/bone_names.hpp"
#include "core/humanoid/humanoid.hpp"
#include "formats/character/morph_driver.hpp"
#include "formats/text/toml_file.hpp"

namespace sinew::formats {

// The TOML file that overrides what find_humanoid would guess. Throws FileError.
HumanoidHints read_bone_file(const std::filesystem::path& path);

// Its [[morph]] tables. Their morphs and muscles are not yet checked. Throws FileError.
std::vector<MorphDriver> read_morph_drivers(const std::filesystem::path& path);

// By its HumanIK or its VRM name, in any letter case. Fails at `place` if there is none.
const HumanoidBone& stated_bone(const TomlFile& file, std::string_view name,
                                const toml::node& place);

}  // namespace sinew::formats
