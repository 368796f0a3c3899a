#pragma once

#include <vector>

#include "core/camera/camera.hpp"

namespace sinew::inline core {

// Lens::to_ideal to a hundredth of a pixel, in a fraction of its time: from a table, and one
// step of Newton's method.
class Undistorter {
 public:
  explicit Undistorter(const Lens& lens);

  Vec2 to_ideal(const Vec2& pixel) const;

 private:
  Lens lens_;
  Vec2 cells_per_px_;
  // The ideal coordinates of the cells' corners, row by row.
  std::vector<Eigen::Vector2f> corners_;
};

}  // namespace sinew::inline core
