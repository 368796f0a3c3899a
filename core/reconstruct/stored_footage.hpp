#pragma once

#include <functional>
#include <span>

#include "core/camera/centroids.hpp"
#include "core/reconstruct/timing/timetable.hpp"

namespace sinew::inline core {

// Footage that can be gone through several times, wherever it is kept.
struct StoredFootage {
  std::vector<std::vector<ExposureStamp>> stamps;
  // The result is valid until the next call.
  std::function<std::span<const Centroid>(std::size_t camera, std::size_t image)> centroids;
};

// The footage must outlive it.
StoredFootage stored(const Footage& footage);

}  // namespace sinew::inline core
