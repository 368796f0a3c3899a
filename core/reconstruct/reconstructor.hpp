#pragma once

#include <memory>
#include <span>

#include "core/body/markers.hpp"
#include "core/camera/camera.hpp"
#include "core/camera/centroids.hpp"
#include "core/camera/sight_ray.hpp"
#include "core/reconstruct/options.hpp"
#include "core/text/notice.hpp"

namespace sinew::inline core {

// Finds the points in space that the cameras' centroids are images of, in the rig's frame, live.
// It learns from the markers when each camera exposes, and poses a bumped camera again.
class Reconstructor {
 public:
  explicit Reconstructor(const Rig& rig, const ReconstructOptions& options = {});
  ~Reconstructor();
  Reconstructor(Reconstructor&&) noexcept;
  Reconstructor& operator=(Reconstructor&&) noexcept;

  // The result is valid until the next call, as are the three below.
  const PointFrame& reconstruct(const CentroidFrame& frame);
  // For each of those points, a small number that stays with its marker.
  std::span<const std::size_t> trajectories() const;
  // Toward the blobs that went into no point, from cameras that agree with the others.
  std::span<const SightRay> spare_rays() const;
  // What began or ended with that frame.
  std::span<const Notice> notices() const;

  // With each bumped camera in its new pose.
  const Rig& rig() const;
  // How far the points are behind the first camera's latest image: 0 while the cameras share a
  // shutter, and otherwise the whole frames by which the earliest camera leads it, as a rule one.
  double delay_s() const;

  // How many of a camera's centroids went into the last frame's points.
  std::size_t centroids_used(std::size_t camera) const;

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace sinew::inline core
