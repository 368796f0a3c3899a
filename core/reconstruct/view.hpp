#pragma once

#include <array>
#include <optional>
#include <span>
#include <vector>

#include "core/camera/camera.hpp"
#include "core/math/lanes.hpp"
#include "core/reconstruct/pixel_index.hpp"

namespace sinew::inline core {

// A blob at the instant that is being reconstructed, and what has been made of it.
struct Observation {
  static constexpr int kFree = -1;

  Pixel pixel = Pixel::Zero();
  // From the centroid to the far end of its blob.
  float extent_px = 0;
  // How much farther from its marker it may be than a round blob that was exposed at the instant.
  float slack_px = 0;
  // In the world, of unit length.
  Vec3 ray = Vec3::Zero();
  // The point that has taken it as its own.
  int owner = kFree;
  // Another point lies on its blob.
  bool covered = false;
  // It has long stood still, and no three cameras have agreed on it.
  bool clutter = false;

  bool is_free() const { return owner == kFree; }
};

// One camera, and what it sees at the current instant.
class View {
 public:
  // Where a point appears.
  struct Image {
    Pixel pixel;
    float px_per_m;
  };

  explicit View(const Camera& camera);

  const Rigid3& camera_from_world() const { return camera_from_world_; }
  const Vec3& position() const { return position_; }
  double focal_px() const { return focal_px_; }
  void set_pose(const Rigid3& camera_from_world);

  // Fill this, then call prepare().
  std::vector<Observation>& observations() { return observations_; }
  const std::vector<Observation>& observations() const { return observations_; }
  // Frees all observations, and gives them their rays.
  void prepare();
  const PixelIndex& index() const { return index_; }

  Vec3 ray_through(const Pixel& pixel) const {
    return world_from_camera_ * Vec3(pixel.x(), pixel.y(), focal_px_).normalized();
  }
  // Nothing for a point that is behind the camera or well outside its image.
  std::optional<Image> image_of(const Vec3& world) const {
    const lanes::Vector local = lanes::narrow(projection_.rotation * world + projection_.position);
    const lanes::Vector image = local / lanes::spread<2>(local);
    const auto within = __builtin_shufflevector(image, -image, 0, 1, 4, 5) >= bounds_;
    const auto halves = std::bit_cast<std::array<std::int64_t, 2>>(within);
    if (local[2] < kNearestDepthM || (halves[0] & halves[1]) != -1) return std::nullopt;
    return Image{{image[0], image[1]}, image[3]};
  }

  // The free observation nearest to a place, within the radius plus its own slack; or null.
  Observation* nearest_free(const Pixel& place, float radius_px) {
    const int nearest =
        index_.nearest(place, radius_px + most_slack_px_, [&](int i, float squared) {
          const float reach = radius_px + observations_[i].slack_px;
          return observations_[i].is_free() && squared <= reach * reach;
        });
    return nearest == PixelIndex::kNone ? nullptr : &observations_[nearest];
  }
  // Marks the blobs that a point lies on, which has no ray from this camera.
  void cover(const Vec3& world);

  // Its observations go into no point.
  bool left_out = false;
  // Of the points that have no ray from this camera, how many are in its field of view.
  std::size_t points_passed_over = 0;

 private:
  static constexpr float kNearestDepthM = 0.05F;

  double focal_px_;
  // The least x and y of its image, and the least -x and -y.
  lanes::Vector bounds_;
  // From the world to a pixel's x and y times its depth, the depth, and the focal length.
  lanes::WidePlacement projection_;
  Rigid3 camera_from_world_;
  Mat3 world_from_camera_;
  Vec3 position_;
  std::vector<Observation> observations_;
  PixelIndex index_;
  float most_slack_px_ = 0;
  float largest_extent_px_ = 0;
};

}  // namespace sinew::inline core
