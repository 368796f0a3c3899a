#include <algorithm>

#include "calibration/floor/rests.hpp"
#include "calibration/judge.hpp"

namespace sinew::calibration {
namespace {

// From each point's image to its blob, where each is the other's nearest.
void add_matched_errors(const Camera& camera, std::span<const Centroid> blobs,
                        std::span<const Vec3> points, std::vector<double>& errors_px) {
  constexpr double kFarthestMatchPx = 40;
  std::vector<Vec2> images;
  for (const Vec3& point : points) {
    if (const std::optional<Vec2> pixel = camera.project(point)) images.push_back(*pixel);
  }
  if (blobs.empty()) return;
  for (const Vec2& image : images) {
    const Vec2 blob = std::ranges::min(blobs, {}, [&](const Centroid& other) {
                        return (other.pixel - image).squaredNorm();
                      }).pixel;
    const double error = (blob - image).norm();
    const auto is_nearer = [&](const Vec2& other) { return (other - blob).norm() < error - 1e-9; };
    if (error < kFarthestMatchPx && std::ranges::none_of(images, is_nearer)) {
      errors_px.push_back(error);
    }
  }
}

}  // namespace

PoseResult check_markers(const Rig& rig, const Footage& footage) {
  const std::vector<Rest> rests = find_rests(rig, footage);
  PoseResult result{rig};
  Measures measures{rests.size()};
  std::vector<double> all;
  for (std::size_t camera = 0; camera < footage.size(); ++camera) {
    CameraFigures figures{footage[camera].size()};
    std::vector<double> errors;
    for (const Rest& rest : rests) {
      add_matched_errors(rig.cameras[camera], rest.blobs[camera], rest.points, errors);
      figures.views += rest.blobs[camera].empty() ? 0 : 1;
      for (const Centroid& blob : rest.blobs[camera]) {
        figures.coverage.add(rig.cameras[camera].lens, blob.pixel);
      }
    }
    all.insert(all.end(), errors.begin(), errors.end());
    result.cameras.push_back(figures);
    measures.cameras.push_back(summarise_errors(std::move(errors)));
  }
  measures.errors = summarise_errors(std::move(all));
  result.measures = std::move(measures);
  for (const RestingPlace& place : resting_places(rests)) result.sweep.push_back(place.point);
  judge_markers(result);
  return result;
}

}  // namespace sinew::calibration
