#pragma once

#include <span>

#include "core/camera/camera.hpp"
#include "core/camera/centroids.hpp"

namespace sinew::calibration {

// The markers that lie still around one instant. These need no common shutter or clock.
struct Rest {
  // In the rig's order.
  std::vector<std::vector<Centroid>> blobs;
  std::vector<Vec3> points;
};

// About ten a second, or fewer in a long recording.
std::vector<Rest> find_rests(const Rig& rig, const Footage& footage);

struct RestingPlace {
  Vec3 point;
  // Of the rests that have a marker there.
  double share = 0;
};

// Each place once, the most frequent first.
std::vector<RestingPlace> resting_places(std::span<const Rest> rests);

}  // namespace sinew::calibration
