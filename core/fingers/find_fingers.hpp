#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/body/actor.hpp"
#include "core/body/markers.hpp"
#include "core/fit/name_clues.hpp"

namespace sinew::inline core {

// The columns that are on fingers: by their names, or because they stay by a hand, lie beyond its
// knuckles and move against it. `poses` has one for each frame, and `clues` one for each column.
std::vector<std::size_t> find_finger_columns(const Skeleton& skeleton, std::span<const Pose> poses,
                                             const MarkerTake& samples,
                                             std::span<const MarkerClue> clues);

struct FingerColumn {
  std::size_t column = 0;
  std::string name;
  // If its name says which, in the template's order.
  std::optional<std::size_t> finger;
  // If a person has chosen it.
  std::string bone;
};

// Gives fingers to each hand that has some of these markers, fitted to them. The motion decides
// each marker's bone, and its finger too if its name does not. Returns the columns of the markers
// that it has added, in their order.
std::vector<std::size_t> fit_fingers(Actor& actor, std::span<const Pose> poses,
                                     const MarkerTake& samples,
                                     std::span<const FingerColumn> columns);

}  // namespace sinew::inline core
