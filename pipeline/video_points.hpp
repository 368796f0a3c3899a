#pragma once

#include <functional>

#include "core/body/markers.hpp"
#include "core/camera/camera.hpp"

namespace sinew {

struct VideoPoints {
  struct CameraCounts {
    std::size_t blobs = 0;
    // Those that went into points.
    std::size_t blobs_used = 0;
    // Damaged or overexposed.
    std::size_t bad_images = 0;
  };

  // In the rig's frame, without names. A point keeps its column from frame to frame, and a column
  // that has come free is used again.
  MarkerTake take;
  // In the rig's order.
  std::vector<CameraCounts> cameras;
  // CPU time from centroids to points.
  double reconstruct_seconds = 0;
};

// Reconstructs every frame of a rig whose sources are recordings that start together. Throws if
// they are not, or if one is cut short.
VideoPoints reconstruct_videos(const Rig& rig,
                               const std::function<void(double share_done)>& progress);

}  // namespace sinew
