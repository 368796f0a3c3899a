#include "core/reconstruct/view.hpp"

#include <cmath>

namespace sinew {
namespace {

constexpr double kNearestDepthM = 0.05;
constexpr double kRoundElongation = 1.2;

}  // namespace

View::View(const Camera& camera)
    : lens_(camera.lens),
      focal_px_(camera.lens.focal.mean()),
      world_from_camera_(camera.camera_from_world.rotation.conjugate()),
      position_(camera.position()) {
  projection_ << world_from_camera_.transpose(), camera.camera_from_world.translation;
  projection_.topRows<2>() *= focal_px_;
}

void View::load(std::span<const Centroid> centroids) {
  sightings_.clear();
  largest_extent_px_ = 0;
  for (const Centroid& centroid : centroids) {
    const Vec2 ideal = lens_.to_ideal(centroid.pixel);
    if (!ideal.allFinite()) continue;
    const double extent_px = std::sqrt(centroid.area_px * centroid.elongation / kPi);
    sightings_.push_back({focal_px_ * ideal,
                          world_from_camera_ * Vec3(ideal.x(), ideal.y(), 1).normalized(),
                          extent_px, centroid.elongation > kRoundElongation});
    largest_extent_px_ = std::max(largest_extent_px_, extent_px);
  }
  std::ranges::sort(sightings_, {}, [](const Glimpse& sighting) { return sighting.pixel.x(); });
}

std::span<Glimpse> View::columns_near(const Vec2& pixel, double radius_px) {
  const auto first = std::ranges::partition_point(
      sightings_, [&](const Glimpse& s) { return s.pixel.x() < pixel.x() - radius_px; });
  return {first, std::find_if(first, sightings_.end(), [&](const Glimpse& s) {
            return s.pixel.x() > pixel.x() + radius_px;
          })};
}

Glimpse* View::nearest_free(const Vec3& world, double radius_px, double radius_m) {
  const Vec3 image = project(world);
  if (image.z() < kNearestDepthM) return nullptr;
  const Vec2 pixel = image.head<2>() / image.z();
  const double radius = radius_px + radius_m * focal_px_ / image.z();
  Glimpse* nearest = nullptr;
  double least = square(radius);
  for (Glimpse& sighting : columns_near(pixel, radius)) {
    const double distance = (sighting.pixel - pixel).squaredNorm();
    if (sighting.claimed || distance >= least) continue;
    least = distance;
    nearest = &sighting;
  }
  return nearest;
}

void View::cover(const Vec3& world) {
  const Vec3 image = project(world);
  if (image.z() < kNearestDepthM) return;
  const Vec2 pixel = image.head<2>() / image.z();
  for (Glimpse& sighting : columns_near(pixel, largest_extent_px_)) {
    if ((sighting.pixel - pixel).squaredNorm() < square(sighting.extent_px)) {
      sighting.points_on_blob += 1;
    }
  }
}

}  // namespace sinew
