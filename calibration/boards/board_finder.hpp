#pragma once

#include <array>

#include "calibration/boards/board.hpp"
#include "vision/image.hpp"

namespace sinew::calibration {

// Finds a board's inner corners in one camera's images. The print may be inverted, and a ChArUco
// board may show its mirror image on its back.
class BoardFinder {
 public:
  explicit BoardFinder(Board board) : board_(std::move(board)) {}

  // One per corner, or none at all. A chessboard is found whole, either way round.
  std::vector<std::optional<Vec2>> find(const vision::ImageView& image);

 private:
  Board board_;
  // How often it was found as an ordinary print, and as an inverted one.
  std::array<int, 2> finds_{};
  bool mirrored_last_ = false;
};

}  // namespace sinew::calibration
