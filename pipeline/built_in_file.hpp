#pragma once

#include "formats/character/character_file.hpp"

namespace sinew::pipeline {

// A built-in character with its morph targets: `inhale`, and for the brute, muscles that bulge.
formats::CharacterFile built_in_file(const Character& character);

}  // namespace sinew::pipeline
