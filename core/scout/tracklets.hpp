#pragma once

#include <span>
#include <vector>

#include "core/body/markers.hpp"

namespace sinew {

struct Tracklets {
  std::size_t count = 0;
  // For each frame and point.
  std::vector<std::vector<std::size_t>> of_point;
};

// Follows points from frame to frame by their paths alone. A path ends wherever its next point is
// in doubt, since two pieces can be joined later but a wrong link cannot be undone. The frames'
// indices must rise.
Tracklets link_points(std::span<const PointFrame> frames, double rate);

}  // namespace sinew
