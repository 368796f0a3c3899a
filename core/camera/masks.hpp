#pragma once

#include <span>
#include <vector>

#include "core/camera/camera.hpp"
#include "core/camera/centroids.hpp"

namespace sinew::inline core {

// The parts of an image in which a blob is no marker. A blob is kept or dropped whole, by its
// centre: cutting it at a box's edge would move that centre.
class Mask {
 public:
  explicit Mask(std::span<const PixelBox> boxes = {});

  bool covers(const Vec2& pixel) const;
  void remove_covered(std::vector<Centroid>& centroids) const;

 private:
  // The boxes that reach into each band of rows.
  std::vector<std::vector<PixelBox>> bands_;
};

// Finds the lamps and reflections in one camera's images of an empty volume.
class MaskLearner {
 public:
  void add(std::span<const Centroid> image);

  std::size_t images() const { return images_; }
  // Blobs came in far more places than one image has: something moved, and boxes() is no use.
  bool saw_movement() const;
  // Round each place where a blob came more than once, with a margin, inside the image.
  std::vector<PixelBox> boxes(const Lens& lens) const;

 private:
  struct BrightSpot {
    Vec2 centre;
    double radius_px = 0;
    std::size_t sightings = 0;
  };

  std::vector<BrightSpot> glints_;
  std::size_t most_in_an_image_ = 0;
  std::size_t images_ = 0;
};

}  // namespace sinew::inline core
