#pragma once

#include <filesystem>
#include <string>

#include "formats/character/character_file.hpp"

namespace sinew {

// A built-in character by its name, a character file, or the bare skeleton of a BVH file.
// `bone_file` overrides what would be guessed about a file's bones. Throws FileError.
CharacterFile load_character(const std::string& name_or_path,
                             const std::filesystem::path& bone_file = {});

}  // namespace sinew
