#pragma once

#include <span>
#include <vector>

#include "core/body/markers.hpp"
#include "core/math/lanes.hpp"

namespace sinew::inline core {

// Points sorted into slabs across their widest axis, to find those near a place.
class PointSlabs {
 public:
  void fill(std::span<const Vec3> points);

  // Calls `visit(point, squared_distance)` for each within the radius.
  template <class Visit>
  void near(const Vec3& place, double radius, const Visit& visit) const {
    const lanes::Vector centre = lanes::load(place);
    const auto limit = static_cast<float>(radius * radius);
    const std::size_t end = starts_[slab_at(place[axis_] + radius) + 1];
    for (std::size_t i = starts_[slab_at(place[axis_] - radius)]; i < end; ++i) {
      const lanes::Vector residual = sorted_[i].place - centre;
      const float squared = lanes::dot(residual, residual);
      if (squared < limit) visit(sorted_[i].point, static_cast<double>(squared));
    }
  }

 private:
  struct Entry {
    lanes::Vector place;
    PointIndex point;
  };

  std::size_t slab_at(double along) const {
    return static_cast<int>(std::min(last_slab_, std::max(0.0, (along - low_) * per_metre_)));
  }

  int axis_ = 0;
  double low_ = 0;
  double per_metre_ = 0;
  double last_slab_ = 0;
  std::vector<std::size_t> starts_{0, 0};
  std::vector<Entry> sorted_;
};

}  // namespace sinew::inline core
