#pragma once

#include <vector>

#include "core/math/frame_stamp.hpp"
#include "core/math/types.hpp"

namespace sinew {

// One bright spot in an image.
struct Centroid {
  // As the lens distorted it.
  Vec2 pixel = Vec2::Zero();
  double area_px = 0;
  // Long axis over short axis: near 1 for a lone marker, more where two have merged.
  double elongation = 1;
};

// What all cameras saw at one instant, in the rig's order. A camera that gave nothing is empty.
struct CentroidFrame {
  FrameStamp stamp;
  std::vector<std::vector<Centroid>> cameras;
};

}  // namespace sinew
