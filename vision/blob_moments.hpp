#pragma once

#include <cmath>
#include <cstdint>

#include "core/camera/centroids.hpp"
#include "vision/runs.hpp"

namespace sinew::vision {

// Sums of a blob's weights, and of its weights times pixel coordinates.
struct BlobMoments {
  std::int64_t area = 0, w = 0, x = 0, y = 0, xx = 0, xy = 0, yy = 0;

  void add(const PixelRun& run, const std::uint8_t* row, int threshold) {
    std::int64_t run_w = 0;
    std::int64_t run_x = 0;
    std::int64_t run_xx = 0;
    for (std::int64_t column = run.begin; column < run.end; ++column) {
      const std::int64_t weight = row[column] - threshold;
      run_w += weight;
      run_x += weight * column;
      run_xx += weight * column * column;
    }
    area += run.end - run.begin;
    w += run_w;
    x += run_x;
    y += run_w * run.y;
    xx += run_xx;
    xy += run_x * run.y;
    yy += run_w * run.y * run.y;
  }

  Centroid centroid() const {
    constexpr double kPixelVariance = 1.0 / 12;
    const Shape s = shape();
    const double variance = (s.across + s.down) / 2 + kPixelVariance;
    const double excess = std::sqrt(square((s.across - s.down) / 2) + square(s.mixed));
    return {s.centre, static_cast<double>(area),
            std::sqrt((variance + excess) / (variance - excess))};
  }

  // A unit vector.
  Vec2 long_axis() const {
    const Shape s = shape();
    const double angle = std::atan2(2 * s.mixed, s.across - s.down) / 2;
    return {std::cos(angle), std::sin(angle)};
  }

 private:
  struct Shape {
    Vec2 centre;
    // The covariance.
    double across, down, mixed;
  };

  Shape shape() const {
    const double per_weight = 1.0 / w;
    const Vec2 centre(x * per_weight, y * per_weight);
    return {centre, xx * per_weight - square(centre.x()), yy * per_weight - square(centre.y()),
            xy * per_weight - centre.x() * centre.y()};
  }
};

}  // namespace sinew::vision
