#include "sim/cameras/point_score.hpp"

#include <utility>

namespace sinew::sim {
namespace {

// True if it had another.
bool reassign(std::map<std::size_t, std::size_t>& map, std::size_t key, std::size_t value) {
  return std::exchange(map.try_emplace(key, value).first->second, value) != value;
}

}  // namespace

void PointScore::add(double time_s, std::span<const Sample> columns) {
  constexpr double kSameMarkerM = 0.01;
  const VolumeScene scene = film_.scene_at(time_s);
  std::vector<int> views(scene.markers.size());
  for (std::size_t camera = 0; camera < film_.rig().cameras.size(); ++camera) {
    for (const Spot& spot : visible_spots(film_.camera_at(camera, time_s), scene)) {
      views[spot.marker] += 1;
    }
  }
  std::vector<char> is_marker(columns.size());
  for (std::size_t marker = 0; marker < scene.markers.size(); ++marker) {
    std::optional<std::size_t> nearest;
    double least_m = kSameMarkerM;
    for (std::size_t column = 0; column < columns.size(); ++column) {
      const double residual_m =
          columns[column] ? (*columns[column] - scene.markers[marker]).norm() : 1;
      if (residual_m < least_m) std::tie(least_m, nearest) = std::pair(residual_m, column);
    }
    if (views[marker] >= 2) found_.add(nearest ? 1 : 0);
    if (!nearest) continue;
    error_m_.add(least_m);
    is_marker[*nearest] = 1;
    breaks_ += reassign(column_of_, scene.columns[marker], *nearest) ? 1 : 0;
    swaps_ += reassign(marker_of_, *nearest, scene.columns[marker]) ? 1 : 0;
  }
  for (std::size_t column = 0; column < columns.size(); ++column) {
    if (columns[column]) ghosts_.add(is_marker[column] != 0 ? 0 : 1);
  }
}

void PointScore::add(const MarkerTake& take) {
  for (std::size_t frame = 0; frame < take.frame_count; ++frame) {
    add(film_.exposed_s(0, frame), take.frame(frame));
  }
}

CentroidFrame frame_of(const Footage& footage, std::size_t image) {
  CentroidFrame frame{{static_cast<std::int64_t>(image)}};
  for (const std::vector<Exposure>& camera : footage) {
    const bool has_image = image < camera.size();
    frame.cameras.push_back(has_image ? camera[image].centroids : std::vector<Centroid>{});
    frame.times_s.push_back(has_image ? std::optional(camera[image].time_s) : std::nullopt);
  }
  return frame;
}

}  // namespace sinew::sim
