#pragma once

#include <filesystem>
#include <string>

#include "formats/character/character_file.hpp"

namespace sinew::pipeline {

// A built-in character by its name, a character file, or the bare skeleton of a BVH file.
// `bone_file` overrides what would be guessed about a file's bones. Throws FileError.
formats::CharacterFile load_character(const std::string& name_or_path,
                                      const std::filesystem::path& bone_file = {});

// Any rig, as its file has it, for a subject that is not human.
formats::CharacterFile load_rig(const std::filesystem::path& path);

// The same as the first, for a live session, which has no use for the file. It logs what was
// guessed.
std::shared_ptr<const Character> load_live_character(const std::string& name_or_path,
                                                     const std::filesystem::path& bone_file = {});

}  // namespace sinew::pipeline
