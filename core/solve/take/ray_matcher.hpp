#pragma once

#include <span>
#include <vector>

#include "core/body/markers.hpp"
#include "core/camera/sight_ray.hpp"

namespace sinew::inline core {

// For each frame, the rays that went into no point. Empty if a take has none.
using SpareRays = std::vector<std::vector<SightRay>>;

// A hidden marker that one camera still saw.
struct RayMatch {
  std::size_t frame = 0;
  std::size_t marker = 0;
  // It starts where the marker was expected on it.
  SightRay ray;
};

// Follows hidden markers along the rays that single cameras have of them.
class RayMatcher {
 public:
  // Puts each hidden marker on the ray that passes where it is expected, unless another marker or
  // another ray is about as near. Returns the rays' directions, as WornMarkerTerm wants them.
  std::span<const Vec3> match(std::span<const SightRay> rays, MarkerFrame& frame);
  // After each frame: where the pose has the markers, or nothing if the actor is lost.
  void remember(std::span<const Vec3> modelled);

  // In the order of their frames.
  std::vector<RayMatch> matches;

 private:
  std::vector<Vec3> last_, expected_, directions_;
};

}  // namespace sinew::inline core
