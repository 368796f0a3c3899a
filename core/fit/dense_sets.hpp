#pragma once

#include <span>
#include <vector>

#include "core/fit/fit_actor.hpp"
#include "core/fit/name_clues.hpp"

namespace sinew::inline core {

// The time of a fit grows with the square of its markers, and more than these add little to it. So
// a denser set is fitted by some, and the others are then put on the body that those give.
inline constexpr std::size_t kMostFittedMarkers = 90;

// In order. Markers whose names tell their places come first, and then those furthest from all
// that are chosen.
std::vector<std::size_t> columns_to_fit(const MarkerTake& samples,
                                        std::span<const MarkerClue> clues);

// Puts each column that the fit has not seen on the bone that carries it, or on the one that
// `chosen` has it on.
void attach_other_markers(FittedActor& fitted, const MarkerTake& samples,
                          std::span<const std::size_t> fitted_columns, const FitOptions& options,
                          const Actor* chosen = nullptr);

}  // namespace sinew::inline core
