#pragma once

#include <span>
#include <vector>

#include "core/reconstruct/point_finder.hpp"

namespace sinew::inline core {

// How well each camera has agreed with the others in the last tenth of a second.
class CameraWatch {
 public:
  CameraWatch(std::size_t cameras, double rate);

  void observe(std::span<const View> views, std::span<FoundPoint* const> points, double noise_px,
               double tolerance_px);
  void forget(std::size_t camera) { tallies_[camera] = {}; }

  // Enough of its observations and of the points have met to judge it by.
  bool has_evidence(std::size_t camera) const;
  // The share of its observations that are on points, or of the points in its view that are on
  // observations: whichever is more. Clutter does not count.
  double agreement(std::size_t camera) const;
  // The same for the last frame alone; 0 if it tells nothing.
  double last_agreement(std::size_t camera) const { return tallies_[camera].last; }
  // That of the middle camera, of those in use.
  double usual_agreement() const { return usual_; }
  // It agrees, and the points are too exact for that to be chance.
  bool is_sound(std::size_t camera) const;
  // The mean of its residuals, which is near 0 for a camera in its place.
  double bias_px(std::size_t camera) const;

  // Of the last frame, over the cameras in use: the observations that are no clutter, and those of
  // them that went into points.
  std::size_t observations() const { return observations_; }
  std::size_t glimpses_used() const { return glimpses_used_; }
  // Those that have such observations.
  std::size_t cameras_seeing() const { return cameras_seeing_; }

 private:
  struct Tally {
    double agreeing = 0;
    double possible = 0;
    double last = 0;
    double rays = 0;
    Vec3 residual_px = Vec3::Zero();
  };

  double kept_;
  double noise_px_ = 0;
  double usual_ = 0;
  std::size_t observations_ = 0;
  std::size_t glimpses_used_ = 0;
  std::size_t cameras_seeing_ = 0;
  std::vector<Tally> tallies_;
  std::vector<double> shares_;
};

}  // namespace sinew::inline core
