#include "core/fit/units.hpp"

#include <algorithm>
#include <cmath>

#include "core/fit/name_clues.hpp"
#include "core/fit/pair_distances.hpp"
#include "core/math/statistics.hpp"

namespace sinew::inline core {

namespace {

// From markers whose names put them on one bone or on two that meet. Unlike their spacing, this
// holds for any part of a body.
std::optional<double> size_by_names(const Skeleton& usual, const MarkerTake& samples) {
  const std::vector<MarkerClue> clues = read_names(usual, samples.names);
  std::vector<double> ratios;
  for (std::size_t a = 0; a < clues.size(); ++a) {
    for (std::size_t b = 0; b < clues.size() && clues[a].names_segment(); ++b) {
      if (!clues[b].names_segment()) continue;
      const WornMarker one = place_of(usual, clues[a]);
      const WornMarker other = place_of(usual, clues[b]);
      const double apart = (usual.rest_position(one.bone) + one.offset -
                            usual.rest_position(other.bone) - other.offset)
                               .norm();
      const std::vector<double> distances = distances_between(samples, a, b);
      if ((one.bone == other.bone || usual[one.bone].parent == other.bone) && apart > 0.05 &&
          !distances.empty())
        ratios.push_back(median(distances) / apart);
    }
  }
  return ratios.size() < 3 ? std::nullopt : std::optional(median(ratios));
}

}  // namespace

double size_by_spacing(const MarkerTake& samples) {
  // On any full-body set, a marker's eighth nearest neighbour is about this far away.
  constexpr std::size_t kNeighbour = 8;
  constexpr double kUsualDistance = 0.28;
  constexpr std::size_t kMostAskedPoints = 200;
  std::vector<double> reaches;
  for (std::size_t f = 0; f < samples.frame_count; ++f) {
    const std::vector<Vec3> points = seen_points(samples.frame(f));
    if (points.size() <= kNeighbour) continue;
    std::vector<double> distances(points.size());
    for (const std::size_t p : spaced_indices(points.size(), kMostAskedPoints)) {
      std::ranges::transform(points, distances.begin(),
                             [&](const Vec3& other) { return (other - points[p]).norm(); });
      std::ranges::nth_element(distances, distances.begin() + kNeighbour);
      reaches.push_back(distances[kNeighbour]);
    }
  }
  return quantile(reaches, 0.6) / kUsualDistance;
}

double find_unit_factor(const Skeleton& usual, const MarkerTake& take,
                        const std::vector<std::size_t>& columns, double metres_per_unit) {
  const MarkerTake samples =
      select_markers(select_frames(take, spaced_indices(take.frame_count, 10)), columns);
  const double size = size_by_names(usual, samples).value_or(size_by_spacing(samples));
  if (size == 0 || (size > 0.18 && size < 3.6)) return 1;
  return std::ranges::min(
             {1.0, 0.01, 0.001, 0.0254}, {},
             [&](double unit) { return std::abs(std::log(size * unit / metres_per_unit)); }) /
         metres_per_unit;
}

}  // namespace sinew::inline core
