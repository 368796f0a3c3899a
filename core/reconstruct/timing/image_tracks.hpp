#pragma once

#include <deque>
#include <span>
#include <vector>

#include "core/camera/centroids.hpp"
#include "core/reconstruct/pixel_index.hpp"
#include "core/reconstruct/undistorter.hpp"

namespace sinew::inline core {

// A centroid without its lens's distortion, linked to the same blob in the images beside it.
struct Dot {
  Pixel pixel = Pixel::Zero();
  // From the centroid to the far end of its blob.
  float extent_px = 0;
  // How far a marker may be from the centroid because the blob is not round.
  float smear_px = 0;
  int before = PixelIndex::kNone;
  int after = PixelIndex::kNone;
  // Three images agree on the link to the one before; any other is a guess.
  bool firm = false;
  // How many frames after its image's time a rolling shutter exposed it.
  float late = 0;
};

// Without links, and exposed at its image's time.
Dot dot_of(const Centroid& centroid, const Vec2& ideal_px);

struct DotImage {
  // In frames, by the camera's own count.
  double time = 0;
  std::vector<Dot> dots;
};

// One camera's last images, and the paths of the blobs through them.
class ImageTracks {
 public:
  ImageTracks(const Camera& camera, double rate, std::size_t images_kept);

  // It takes the place of any image that is not earlier. Linking costs as much as all the rest.
  void add(double time, std::span<const Centroid> centroids, bool link);
  void clear() { images_.clear(); }

  // Oldest first.
  const std::deque<DotImage>& images() const { return images_; }
  // The frames from one image to the next, of late. At least 1.
  float period() const { return std::max(period_, 1.0F); }
  // There must be an image.
  std::size_t nearest_image(double time) const;

 private:
  struct Offer {
    float squared_px;
    int from, to;
  };

  void link_by_speed(const DotImage* oldest, const DotImage& older, DotImage& old, DotImage& young);
  void link_in_threes(DotImage& older, DotImage& old, DotImage& young);
  void link_by_nearness(DotImage& old, DotImage& young);
  void accept_offers(DotImage& old, DotImage& young, bool firm);

  Undistorter undistorter_;
  double focal_px_;
  // The lateness of the top left pixel, and what each pixel across and down adds.
  double corner_late_;
  Vec2 late_per_px_;
  float period_ = 1;
  // How far a blob may move in a frame, and how far from where its speed would take it.
  float reach_px_;
  float swerve_px_;
  std::size_t images_kept_;
  std::deque<DotImage> images_;
  // Of the last three images, youngest first, as far as they were linked.
  std::array<PixelIndex, 3> indices_;
  std::size_t indexed_ = 0;
  std::vector<Offer> offers_;
};

}  // namespace sinew::inline core
