#pragma once

#include "core/body/character.hpp"

namespace sinew {

// A mannequin with the joints of human_figure(), but short legs, broad shoulders and a large head.
Character built_in_character();

// Any skeleton, with a rod for each bone. Joints whose names say left or right are coloured so.
Character stick_figure(const Skeleton& skeleton);

}  // namespace sinew
