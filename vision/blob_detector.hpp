#pragma once

#include <array>
#include <vector>

#include "core/camera/masks.hpp"
#include "core/camera/spotted_image.hpp"
#include "vision/blob_splitter.hpp"

namespace sinew::vision {

struct BlobOptions {
  // Smaller blobs are hot pixels, and larger ones are lamps and windows.
  int min_area_px = 2;
  int max_area_px = 20000;
  // An image with more blobs is overexposed.
  std::size_t max_blobs = kMostBlobs;
  std::vector<PixelBox> masks;
  bool split = true;
};

// An even grid, by x and y, and the image's levels there, the darkest first.
inline constexpr std::size_t kSampledPixels = 49;
std::array<std::pair<int, int>, kSampledPixels> sampled_pixels(int width, int height);
std::array<std::uint8_t, kSampledPixels> sampled_levels(const ImageView& image);

// A grey level safely above the image's background and its noise, from that sample.
std::uint8_t threshold_for(const ImageView& image);

// Finds the spots of pixels above a threshold that touch at a side or a corner. Each pixel weighs
// as much as it exceeds the threshold, so that a spot's rim fades in. Markers that only
// touch are parted. Once warm, it allocates nothing.
class BlobDetector {
 public:
  explicit BlobDetector(const BlobOptions& options = {});

  // In the reading order of their first pixels; none for an overexposed image. The result is valid
  // until the next call.
  const std::vector<Centroid>& detect(const ImageView& image, std::uint8_t threshold);
  const std::vector<Centroid>& detect(const ImageView& image) {
    return detect(image, threshold_for(image));
  }

  // Of the last image.
  bool overexposed() const { return overexposed_; }
  // The one with the most pixels outside the masks, even if it is too large to be a marker.
  const Centroid& largest() const { return largest_; }

 private:
  void join_touching_runs(std::uint32_t count);
  std::uint32_t first_run_of(std::uint32_t run);
  std::span<const PixelRun> runs_of(std::uint32_t blob);
  void keep(const Centroid& centroid);

  BlobOptions options_;
  Mask mask_;
  std::vector<PixelRun> runs_;
  // For each run, an earlier run of the same blob, or itself.
  std::vector<std::uint32_t> earlier_;
  std::vector<std::uint32_t> blob_of_run_;
  std::vector<BlobMoments> blobs_;
  // Each blob's first and last run, and the next run of the same blob after each.
  std::vector<std::pair<std::uint32_t, std::uint32_t>> ends_;
  std::vector<std::uint32_t> later_;
  std::vector<PixelRun> own_runs_;
  BlobSplitter splitter_;
  std::vector<Centroid> centroids_;
  Centroid largest_;
  bool overexposed_ = false;
};

}  // namespace sinew::vision
