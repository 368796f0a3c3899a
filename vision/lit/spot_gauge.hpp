#pragma once

#include <array>
#include <optional>
#include <vector>

#include "core/camera/centroids.hpp"
#include "vision/image.hpp"

namespace sinew::vision {

struct LitSpot {
  Centroid centroid;
  int peak = 0;
  // By how much the peak is above nearly all that surrounds it.
  int prominence = 0;
  // The background has no such spot.
  bool is_new = false;
};

// Tells whether a peak of an image is a small round spot or a streak, and where its middle is.
class SpotGauge {
 public:
  // Of a spot: its greatest radius, and its least prominence.
  SpotGauge(int radius, int least);

  // `contrast` and `background` are as in write_contrast(). It clears the contrast of the pixels
  // that need no look of their own after this one.
  std::optional<LitSpot> measure(const ImageView& image, int x, int y, std::uint8_t* contrast,
                                 const std::uint8_t* background);

 private:
  static constexpr int kRingPoints = 16;
  enum class Flood : std::uint8_t { kClosed, kOpen, kUnderAnother };
  // An ellipse just outside the spot, as a map of the unit circle, and the image's levels on it.
  struct Ring {
    Vec2 centre;
    Eigen::Matrix2d shape;
    std::array<float, kRingPoints> levels;
  };

  Flood flood(const ImageView& image, int x, int y, int level);
  std::optional<Ring> ring_round(const ImageView& image, int level, Centroid& shape) const;
  static Vec2 middle_in(const Ring& ring, const ImageView& image, int peak);

  int radius_;
  int least_;
  int reach_;
  // The pixels above a level that touch the peak, and which within its reach have been tried.
  std::vector<Eigen::Vector2i> region_;
  std::vector<std::uint8_t> tried_;
};

}  // namespace sinew::vision
