#pragma once

#include <filesystem>
#include <string>

#include "formats/character/character_file.hpp"

namespace sinew::pipeline {

// A built-in character by its name, a character file, or the bare skeleton of a BVH file.
// `bone_file`, or else the one beside the file, overrides what would be guessed about its bones.
// Throws FileError.
formats::CharacterFile load_character(const std::string& name_or_path,
                                      std::filesystem::path bone_file = {});

// hero.bones.toml, beside hero.fbx. A built-in character's is beside `source`, the take or the edit
// file that it is used for.
std::filesystem::path bones_beside(const std::string& name_or_path,
                                   const std::filesystem::path& source = {});

// Empty if there is no such file. It counts as an input either way, so a batch notices when it
// comes.
std::filesystem::path if_there(const std::filesystem::path& path);

// Any rig, as its file has it, for a subject that is not human.
formats::CharacterFile load_rig(const std::filesystem::path& path);

// The same as the first, for a live session, which has no use for the file. It logs what was
// guessed.
std::shared_ptr<const Character> load_live_character(const std::string& name_or_path,
                                                     const std::filesystem::path& bone_file = {});

}  // namespace sinew::pipeline
