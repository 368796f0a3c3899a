#pragma once

#include <optional>
#include <string_view>

#include "core/body/character.hpp"

namespace sinew::sim {

// A jointed body with short legs and broad shoulders; a tall, slim one; a squat, bulky one.
inline constexpr std::array<std::string_view, 3> kBuiltInCharacters{"mannequin", "sprinter",
                                                                    "brute"};

// Each is skinned, rests in a T-pose and has HumanIK names. Letter case does not matter.
std::optional<Character> built_in_character(std::string_view name);

// The first of them.
Character built_in_character();

// Any skeleton, with a rod for each bone. Joints whose names say left or right are coloured so.
Character stick_figure(const Skeleton& skeleton);

}  // namespace sinew::sim
