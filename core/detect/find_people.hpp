#pragma once

#include <span>
#include <vector>

#include "core/detect/apply_marker_set.hpp"

namespace sinew::inline core {

// A frame with fewer points shows no part of a body, or no whole one. One with more is not looked
// at.
inline constexpr std::size_t kFewestPointsOfPerson = 10;
inline constexpr std::size_t kFewestPointsOfWholeBody = 16;
inline constexpr std::size_t kMostDetectionPoints = 1000;

inline bool could_show_person(std::size_t points) {
  return points >= kFewestPointsOfPerson && points <= kMostDetectionPoints;
}

// Everyone in some seconds of points, roughly fitted. Half a second is enough for someone in one of
// the known sets. With `learn`, markers that no set has are fitted too, which takes a few seconds
// of motion and of work. They get the first set's template, so there must be one. The frames'
// indices must rise.
std::vector<DetectedSubject> find_people(std::span<const PointFrame> frames, double rate,
                                         std::span<const SetLayout> layouts, bool learn,
                                         ForEach for_each = one_by_one);

}  // namespace sinew::inline core
