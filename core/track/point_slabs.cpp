#include "core/track/point_slabs.hpp"

#include <cmath>
#include <numeric>

namespace sinew::inline core {

void PointSlabs::fill(std::span<const Vec3> points) {
  Vec3 mean = Vec3::Zero();
  Vec3 spread = Vec3::Zero();
  const double count = std::max(1.0, static_cast<double>(points.size()));
  for (const Vec3& point : points) mean += point;
  mean /= count;
  for (const Vec3& point : points) spread += (point - mean).cwiseAbs();
  // The slabs span a few mean deviations, so that one far point does not thicken them all.
  const double reach = 2.5 * spread.maxCoeff(&axis_) / count + 0.01;
  low_ = mean[axis_] - reach;
  last_slab_ = count;
  per_metre_ = count / (2 * reach);

  starts_.assign(static_cast<std::size_t>(count) + 2, 0);
  for (const Vec3& point : points) ++starts_[slab_at(point[axis_])];
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  sorted_.resize(points.size());
  for (std::size_t p = 0; p < points.size(); ++p) {
    sorted_[--starts_[slab_at(points[p][axis_])]] = {lanes::load(points[p]),
                                                     static_cast<PointIndex>(p)};
  }
}

}  // namespace sinew::inline core
