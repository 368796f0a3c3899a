#pragma once

#include "formats/character/character_file.hpp"

namespace sinew::formats {

// The bytes of a v1::Look: what the joints move, or all of a model that has no joints.
std::string look_of(const CharacterFile& file);

}  // namespace sinew::formats
