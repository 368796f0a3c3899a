#pragma once

#include <span>
#include <vector>

#include "vision/blob_moments.hpp"

namespace sinew::vision {

// Parts markers whose images touch, at the waists between them. The streak of a fast marker has no
// waist, nor have markers that overlap by much: those stay one blob, flagged by its elongation.
class BlobSplitter {
 public:
  // Whether a blob is worth the work.
  static bool may_be_merged(const Centroid& blob) {
    return blob.elongation > 1.7 && blob.area_px >= 12;
  }

  // Two or more round blobs, or none. Valid until the next call.
  std::span<const Centroid> split(const ImageView& image, int threshold, const BlobMoments& blob,
                                  std::span<const PixelRun> runs);

 private:
  void find_waists();

  // The blob's light along its long axis, a pixel to a step, and the places of its waists.
  std::vector<float> profile_;
  std::vector<double> waists_;
  std::vector<BlobMoments> parts_;
  std::vector<Centroid> centroids_;
};

}  // namespace sinew::vision
