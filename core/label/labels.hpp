#pragma once

#include <optional>
#include <vector>

namespace sinew {

// For each of an actor's markers, which of a frame's points it is.
using Labels = std::vector<std::optional<std::size_t>>;

// Some of an actor's markers, by their place in the actor's list.
using MarkerList = std::vector<std::size_t>;

}  // namespace sinew
