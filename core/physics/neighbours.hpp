#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <numeric>
#include <span>
#include <vector>

#include "core/math/lanes.hpp"

namespace sinew::inline core {

// Finds the points that are near each other, in time that is linear in their number.
class NeighbourGrid {
 public:
  // Calls `meet(a, b)` for pairs nearer than `radius`. In each of five rows of cells, a point looks
  // at no more than `most` others, which bounds the work in a crowd.
  template <class Meet>
  void each_pair(std::span<const lanes::Vector> points, float radius, std::uint32_t most,
                 Meet meet) {
    sort(points, radius);
    for (std::uint32_t i = 0; i < sorted_.size(); ++i) {
      const std::uint32_t a = order_[i];
      const auto look = [&](std::uint32_t begin, std::uint32_t end) {
        for (std::uint32_t k = begin; k < std::min(end, begin + most); ++k) {
          const lanes::Vector apart = sorted_[k] - sorted_[i];
          if (lanes::dot(apart, apart) < radius * radius) meet(a, order_[k]);
        }
      };
      // Half of the cells around, so that a pair is met once.
      look(i + 1, starts_[cells_[a] + 2]);
      for (const std::uint32_t step : {kRow, kLayer - kRow, kLayer, kLayer + kRow}) {
        const std::uint32_t first = (cells_[a] + step - 1) & mask_;
        look(starts_[first], starts_[first + 3]);
      }
    }
  }

 private:
  // Space wraps round in the table, with cells along X side by side.
  static constexpr std::uint32_t kRow = 23;
  static constexpr std::uint32_t kLayer = 887;

  void sort(std::span<const lanes::Vector> points, float radius) {
    mask_ = std::bit_ceil(std::max<std::uint32_t>(4 * points.size(), 4096)) - 1;
    starts_.assign(mask_ + 4, 0);
    cells_.resize(points.size());
    for (std::size_t i = 0; i < points.size(); ++i) {
      const auto cell = [&](int axis) {
        return static_cast<std::uint32_t>(
            static_cast<std::int64_t>(points[i][axis] / radius + 1e9));
      };
      cells_[i] = (cell(0) + kRow * cell(1) + kLayer * cell(2)) & mask_;
      ++starts_[cells_[i]];
    }
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    order_.resize(points.size());
    sorted_.resize(points.size());
    for (std::uint32_t i = 0; i < points.size(); ++i) {
      const std::uint32_t at = --starts_[cells_[i]];
      order_[at] = i;
      sorted_[at] = points[i];
    }
  }

  std::uint32_t mask_ = 0;
  std::vector<std::uint32_t> cells_, starts_, order_;
  std::vector<lanes::Vector> sorted_;
};

}  // namespace sinew::inline core
