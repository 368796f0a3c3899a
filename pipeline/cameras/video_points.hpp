#pragma once

#include <functional>
#include <string>
#include <vector>

#include "core/reconstruct/reconstruct_take.hpp"

namespace sinew::pipeline {

struct VideoPoints {
  // Its columns are named *0, *1 and so on.
  TakePoints points;
  // For each camera: those that were damaged or overexposed.
  std::vector<std::size_t> bad_images;
  // CPU time from centroids to points, in all passes.
  double reconstruct_seconds = 0;
};

// Reconstructs a take from a rig whose sources are recordings of any kind. Throws if they are not.
VideoPoints reconstruct_videos(const Rig& rig,
                               const std::function<void(double share_done)>& progress);

}  // namespace sinew::pipeline
