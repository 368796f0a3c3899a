#pragma once

#include <array>
#include <optional>
#include <span>

#include "core/reconstruct/view.hpp"

namespace sinew {

// Sightings from different cameras that are taken to be of one marker, and where it is.
class Match {
 public:
  struct Ray {
    const View* view;
    Glimpse* sighting;
  };

  // More rays than this add little, and are left out.
  static constexpr std::size_t kMostRays = 32;

  // The nearest free sighting in each view, as for View::nearest_free.
  Match(std::span<View> views, const Vec3& near, double radius_px, double radius_m = 0);

  const Vec3& position() const { return position_; }
  std::span<const Ray> rays() const { return {rays_.data(), count_}; }
  double error_px(const Ray& ray) const;
  double worst_error_px() const;

  // Moves to the least reprojection error, and drops the worst rays until all are within the
  // tolerance. False if the rest do not fix a point.
  bool settle(double tolerance_px);

  // The same fit, with little weight on merged blobs and on errors well above `noise_px`.
  void polish(double noise_px);

 private:
  template <class Weight>
  bool fit(Weight weight_of);

  Vec3 position_;
  std::array<Ray, kMostRays> rays_{};
  std::size_t count_ = 0;
};

// Midway between two rays where they pass closest; nothing if that is behind a camera, or if they
// are too near to parallel to tell.
std::optional<Vec3> crossing(const Match::Ray& a, const Match::Ray& b);

}  // namespace sinew
