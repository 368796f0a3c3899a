#include "core/fit/units.hpp"

#include <algorithm>
#include <cmath>

#include "core/math/statistics.hpp"

namespace sinew::inline core {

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

double find_unit_factor(const MarkerTake& take, const std::vector<std::size_t>& columns,
                        double metres_per_unit) {
  const double size = size_by_spacing(
      select_markers(select_frames(take, spaced_indices(take.frame_count, 10)), columns));
  if (size == 0 || (size > 0.21 && size < 2.5)) return 1;
  return std::ranges::min(
             {1.0, 0.01, 0.001, 0.0254}, {},
             [&](double unit) { return std::abs(std::log(size * unit / metres_per_unit)); }) /
         metres_per_unit;
}

}  // namespace sinew::inline core
