#pragma once

#include <algorithm>
#include <bitset>

#include "core/camera/camera.hpp"

namespace sinew::calibration {

// The parts of an image in which a target was seen.
struct Coverage {
  static constexpr int kColumns = 12;
  static constexpr int kRows = 8;

  // Row after row.
  std::bitset<std::size_t{kColumns} * kRows> cells;

  void add(const Lens& lens, const Vec2& pixel) {
    const auto cell = [](double at, int side, int count) {
      return static_cast<int>(std::clamp(at * count / side, 0.0, count - 1.0));
    };
    cells.set(cell(pixel.y(), lens.height, kRows) * kColumns +
              cell(pixel.x(), lens.width, kColumns));
  }
  double share() const { return static_cast<double>(cells.count()) / cells.size(); }
};

}  // namespace sinew::calibration
