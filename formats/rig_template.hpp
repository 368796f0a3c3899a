#pragma once

#include <string>

#include "core/body/character.hpp"

namespace sinew::formats {

// A skeleton template for a rig at rest, as the text of its file: the joints below the pelvis with
// wide ranges, capsules as thick as the skin, and a part for each limb, tail and neck. Throws
// std::invalid_argument if the rig has too few joints.
std::string template_text_of(const Character& rig);

}  // namespace sinew::formats
