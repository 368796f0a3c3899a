#pragma once

#include <limits>
#include <span>

#include "core/label/marker_graph.hpp"

namespace sinew {

// A frame with more points is not searched, which bounds the work of a search.
inline constexpr std::size_t kMostSearchedPoints = 512;

struct BeamOptions {
  // How many partial answers go on to the next marker.
  std::size_t width = 0;
  std::size_t answers = 0;
  // Each answer differs from all better ones in at least this many labels.
  std::size_t difference = 1;
  // No answer is less likely than the best by more than this, as a log.
  float margin = std::numeric_limits<float>::infinity();
};

// Labels the markers of `order` one after another, by their distances and sides alone. The other
// markers keep their `pinned` labels. The best answer comes first.
std::vector<Labels> beam_search(const MarkerGraph& graph, std::span<const Vec3> points,
                                const Labels& pinned, const MarkerList& order,
                                const BeamOptions& options);

}  // namespace sinew
