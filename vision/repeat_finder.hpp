#pragma once

#include <span>
#include <vector>

#include "core/camera/centroids.hpp"
#include "vision/frame_source.hpp"

namespace sinew::vision {

// Knows an image that a camera gives again by its blobs, which are exactly those of the last.
//
// A sensor's noise never repeats, but a codec that predicts removes it, and a recording may be of a
// drawing or a still. So for those, the blobs must also have stopped dead in mid-motion.
class RepeatFinder {
 public:
  explicit RepeatFinder(const VideoFormat& format) : format_(format) {}

  bool is_repeat(std::span<const Centroid> blobs);

 private:
  VideoFormat format_;
  std::vector<Centroid> last_;
  bool were_moving_ = false;
};

}  // namespace sinew::vision
