#pragma once

#include <string>

#include "calibration/target.hpp"

namespace sinew::calibration {

// A printed chessboard. In its frame x runs along the rows and y down, from the top left of its
// squares, and the top left square is black.
struct Board {
  // Of squares: there is one inner corner fewer each way.
  int columns = 0;
  int rows = 0;
  double square_m = 0;
  // The ArUco markers in a ChArUco board's white squares, as in "4x4_1000"; empty for none.
  std::string dictionary;

  bool is_charuco() const { return !dictionary.empty(); }
  std::size_t corner_count() const { return static_cast<std::size_t>(columns - 1) * (rows - 1); }
  // Inner corners, row after row.
  Vec2 corner(std::size_t index) const {
    const auto place = std::div(static_cast<int>(index), columns - 1);
    return square_m * Vec2(place.rem + 1, place.quot + 1);
  }
};

// Of a square's side, as printed here. Boards from elsewhere may have another.
inline constexpr double kBoardMarkerShare = 0.75;

// Throws std::invalid_argument, with the names that there are, if the dictionary is unknown, or if
// it has too few markers for the board.
void check_board(const Board& board);

Target board_target(const Board& board);

// All that is black on it.
std::vector<Eigen::AlignedBox2d> black_patches(const Board& board);

}  // namespace sinew::calibration
