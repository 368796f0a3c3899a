#include "pipeline/take_props.hpp"

#include <algorithm>

namespace sinew {

MarkerTake points_off_actors(MarkerTake points, const Take& take) {
  constexpr double kSamePointM = 1e-4;
  transform(points, take.unit_factor * world_from_file(take.up).toRotationMatrix());
  for (const Performance& performance : take.performances) {
    for (std::size_t f = 0; f < points.frame_count; ++f) {
      const std::vector<Vec3> worn = seen_points(performance.markers.frame(f));
      for (std::size_t column = 0; column < points.names.size(); ++column) {
        Sample& point = points.at(f, column);
        const auto is_same = [&](const Vec3& marker) {
          return (marker - *point).squaredNorm() < square(kSamePointM);
        };
        if (point && std::ranges::any_of(worn, is_same)) point.reset();
      }
    }
  }
  return points;
}

}  // namespace sinew
