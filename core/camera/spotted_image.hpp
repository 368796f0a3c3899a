#pragma once

#include <cstdint>

#include "core/camera/centroids.hpp"

namespace sinew::inline core {

// An image with more is overexposed.
inline constexpr std::size_t kMostBlobs = 1024;

enum class ImageFault : std::uint8_t { kNone, kDamaged, kOverexposed, kRepeated };

// One image of a camera. With a fault it has no centroids, and is left out.
struct SpottedImage {
  Exposure exposure;
  ImageFault fault = ImageFault::kNone;
};

}  // namespace sinew::inline core
