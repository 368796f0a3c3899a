#include "core/reconstruct/undistorter.hpp"

#include "core/camera/distortion.hpp"
#include "core/math/vectorised.hpp"

namespace sinew::inline core {
namespace {

constexpr int kLensCells = 32;
// A step leaves a hundredth of the error, or a twentieth in the corners of a wide lens.
constexpr double kLastStepPx = 0.06;
constexpr int kMostLensSteps = 3;

}  // namespace

Undistorter::Undistorter(const Lens& lens)
    : lens_(lens),
      cells_per_px_(kLensCells / std::max<double>(lens.width, 1),
                    kLensCells / std::max<double>(lens.height, 1)) {
  for (int row = 0; row <= kLensCells; ++row) {
    for (int column = 0; column <= kLensCells; ++column) {
      const Vec2 pixel = Vec2(column, row).cwiseQuotient(cells_per_px_);
      corners_.emplace_back(lens.to_ideal(pixel).cast<float>());
    }
  }
}

Vec2 Undistorter::to_ideal(const Vec2& pixel) const {
  return vectorised([&] {
    const Vec2 place = pixel.cwiseProduct(cells_per_px_);
    const bool is_inside =
        place.x() >= 0 && place.y() >= 0 && place.x() < kLensCells && place.y() < kLensCells;
    if (!is_inside) return lens_.to_ideal(pixel);
    const auto column = static_cast<int>(place.x());
    const auto row = static_cast<int>(place.y());
    const Vec2 within = place - Vec2(column, row);
    const Eigen::Vector2f* top = &corners_[row * (kLensCells + 1) + column];
    const Eigen::Vector2f* bottom = top + kLensCells + 1;
    const Vec2 corner = top[0].cast<double>();
    const Vec2 along_top = top[1].cast<double>() - corner;
    const Vec2 down_left = bottom[0].cast<double>() - corner;
    const Vec2 twist = bottom[1].cast<double>() - corner - along_top - down_left;
    const Vec2 down = down_left + within.x() * twist;
    const Vec2 along = along_top + within.y() * twist;
    Vec2 ideal = corner + within.x() * along_top + within.y() * down;
    for (int steps = 0; steps < kMostLensSteps; ++steps) {
      const Vec2 residual = pixel - lens_.centre - lens_.focal.cwiseProduct(distort(lens_, ideal));
      const Vec2 step = residual.cwiseProduct(cells_per_px_);
      ideal += step.x() * along + step.y() * down;
      if (residual.squaredNorm() < square(kLastStepPx)) return ideal;
    }
    return lens_.to_ideal(pixel);
  });
}

}  // namespace sinew::inline core
