#pragma once

#include <vector>

#include "core/body/character.hpp"
#include "core/body/skeleton_template.hpp"

namespace sinew::inline core {

// About two dozen capsules round a character's skin, without what hangs on its own spring bones.
// Where it has no skin they are those of an average build. There are none if it is no humanoid.
std::vector<SegmentCapsule> body_capsules(const Character& character);

}  // namespace sinew::inline core
