#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "core/camera/camera.hpp"
#include "core/camera/centroids.hpp"

namespace sinew {

// A centroid without its lens's distortion, and what has been made of it in this frame.
struct Glimpse {
  // In the pixels of an ideal lens, from the principal point.
  Vec2 pixel = Vec2::Zero();
  // In the world, of unit length.
  Vec3 ray = Vec3::Zero();
  // From the centroid to the far end of its blob.
  double extent_px = 0;
  bool elongated = false;
  // A point has taken it as its own.
  bool claimed = false;
  // How many points lie on its blob: more than one where markers have merged.
  int points_on_blob = 0;
};

// One camera, and what it sees in the current frame.
class View {
 public:
  explicit View(const Camera& camera);

  void load(std::span<const Centroid> centroids);

  const Vec3& position() const { return position_; }
  double focal_px() const { return focal_px_; }
  std::span<Glimpse> sightings() { return sightings_; }
  std::size_t count_claimed() const {
    return std::ranges::count(sightings_, true, &Glimpse::claimed);
  }
  // Takes a point of the world to its ideal pixel times its depth, and its depth.
  const Eigen::Matrix<double, 3, 4>& projection() const { return projection_; }
  Vec3 project(const Vec3& world) const {
    return projection_.leftCols<3>() * world + projection_.col(3);
  }

  // The unclaimed sighting nearest to where the point appears, within `radius_px` plus the apparent
  // size of `radius_m`; or null.
  Glimpse* nearest_free(const Vec3& world, double radius_px, double radius_m);

  // Counts the point on each blob that its marker touches.
  void cover(const Vec3& world);

 private:
  std::span<Glimpse> columns_near(const Vec2& pixel, double radius_px);

  Lens lens_;
  double focal_px_;
  Mat3 world_from_camera_;
  Vec3 position_;
  Eigen::Matrix<double, 3, 4> projection_;
  // From left to right.
  std::vector<Glimpse> sightings_;
  double largest_extent_px_ = 0;
};

}  // namespace sinew
