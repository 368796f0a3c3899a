#pragma once

#include <span>

#include "calibration/poses/setup.hpp"
#include "calibration/target.hpp"

namespace sinew::calibration {

// One point of the target in one camera.
struct Observation {
  std::size_t camera = 0;
  std::size_t point = 0;
  ImagePoint glimpse;
  // To the image of the point where the cameras together put it; absent if they cannot.
  std::optional<double> error_px;
};

// The target at one instant of the rig's time.
struct Moment {
  double time_s = 0;
  // In the order of their cameras.
  std::vector<Observation> observations;
  // Each found from its own rays, with no regard to the target's shape.
  std::vector<std::optional<Vec3>> points;
  Rigid3 world_from_target;
};

struct SightLine {
  Vec3 origin;
  // Of unit length.
  Vec3 direction;
};

// The point that the lines miss by the least angles; nothing if they are nearly parallel.
std::optional<Vec3> meeting_point(std::span<const SightLine> lines);

// Instants at which two cameras or more see the target, spread evenly over each camera's views,
// about `per_camera` of them for each.
std::vector<double> shared_times(const Setup& setup, std::span<const TargetTrack> tracks,
                                 std::size_t per_camera);

// What the cameras saw at each time. A ray that misses the others by over `tolerance_px` does not
// move their point.
std::vector<Moment> observe(const Setup& setup, std::span<const TargetTrack> tracks,
                            const Target& target, std::span<const double> times,
                            double tolerance_px);

}  // namespace sinew::calibration
