#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "core/math/types.hpp"
#include "core/time/frame_stamp.hpp"

namespace sinew::inline core {

// One bright spot in an image.
struct Centroid {
  // As the lens distorted it.
  Vec2 pixel = Vec2::Zero();
  double area_px = 0;
  // Long axis over short axis: near 1 for a lone marker, more where two have merged.
  double elongation = 1;
};

// Far longer than two markers that touch.
inline bool is_streak(const Centroid& blob) { return blob.elongation > 2.5; }

// What one camera saw in one image.
struct Exposure {
  // By the best stamp that the source has. A camera's clock may have an offset, drift and jitter.
  double time_s = 0;
  // Counts the camera's images, so a dropped one leaves a hole.
  std::int64_t number = 0;
  std::vector<Centroid> centroids;
};

// All that each camera saw, in the rig's order.
using Footage = std::vector<std::vector<Exposure>>;

// What all cameras saw at about one instant, in the rig's order.
struct CentroidFrame {
  FrameStamp stamp;
  // A camera that gave nothing is empty.
  std::vector<std::vector<Centroid>> cameras;
  // Each camera's Exposure::time_s, if it gave an image. Empty if there are no stamps.
  std::vector<std::optional<double>> times_s;
  // Each camera's own. Empty if all have that of the frames.
  std::vector<double> rates;
};

}  // namespace sinew::inline core
