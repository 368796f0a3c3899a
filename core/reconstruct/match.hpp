#pragma once

#include <optional>
#include <span>
#include <vector>

#include "core/reconstruct/view.hpp"

namespace sinew::inline core {

// Glimpses from different cameras that are taken to be of one marker, and where it is.
class Match {
 public:
  struct Ray {
    std::size_t camera = 0;
    const View* view = nullptr;
    Observation* observation = nullptr;
    // From the point to the ray, at right angles to it, as large as it appears.
    Vec3 residual_px = Vec3::Zero();
    double px_per_m = 0;

    // The standard deviation of the residual, where that of a clean blob is `noise_px`.
    double noise_px(double clean_px) const {
      constexpr double kSharedBlobPx = 0.4;
      return clean_px + observation->slack_px / 3 + (observation->covered ? kSharedBlobPx : 0);
    }
  };

  // Takes the nearest free observation of each view that is not left out, within `radius_px` plus
  // the apparent size of `radius_m`.
  void gather(std::span<View> views, const Vec3& near, double radius_px, double radius_m = 0);

  const Vec3& position() const { return position_; }
  // In the order of the cameras.
  std::span<const Ray> rays() const { return rays_; }

  // Moves to the least reprojection error, and drops the worst rays until each is within the
  // tolerance plus its slack. False if the rest do not fix a point.
  bool settle(double tolerance_px);
  // After settle(): the worst residual, as a share of what is allowed.
  double strain() const { return strain_; }

  // The same fit, with little weight on merged blobs and on errors well above `noise_px`.
  void polish(double noise_px);

 private:
  void measure();
  template <class Weight>
  bool fit(Weight weight_of);

  Vec3 position_ = Vec3::Zero();
  std::vector<Ray> rays_;
  double strain_ = 0;
};

// Midway between two rays where they pass closest; nothing if that is behind a camera, or if they
// are too near to parallel to tell.
std::optional<Vec3> crossing(const Vec3& from_a, const Vec3& along_a, const Vec3& from_b,
                             const Vec3& along_b);

}  // namespace sinew::inline core
