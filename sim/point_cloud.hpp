#pragma once

#include <span>
#include <vector>

#include "core/body/actor.hpp"

namespace sinew::sim {

// The set without its further names for one place, which no labeller could tell apart.
MarkerSet without_aliases(const MarkerSet& set);

struct CloudOptions {
  // For each take, at any time.
  std::size_t hidden = 5;
  std::size_t ghosts = 3;
  std::uint64_t seed = 1;
};

// What a labeller is given: the points of takes of one length, in a new order in each frame.
// Markers are hidden, in the takes too, and ghosts move with the body 5 to 40 cm from a marker.
// Each gap and ghost lasts up to 0.6 s.
std::vector<PointFrame> make_cloud(std::span<MarkerTake> takes, const CloudOptions& options = {});

}  // namespace sinew::sim
