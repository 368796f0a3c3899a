#pragma once

#include <cstddef>

#include "core/math/types.hpp"

namespace sinew::inline core {

// From a camera toward something that it saw, in the world.
struct SightRay {
  Vec3 origin = Vec3::Zero();
  // Of unit length.
  Vec3 direction = Vec3::UnitZ();
};

// A frame with more rays that went into no point is glare.
inline constexpr std::size_t kMostSpareRays = 48;

}  // namespace sinew::inline core
