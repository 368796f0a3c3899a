#include "calibration/boards/board.hpp"

#include <fmt/core.h>

#include "calibration/boards/aruco.hpp"
#include "core/text/letters.hpp"

namespace sinew::calibration {

cv::Ptr<cv::aruco::Dictionary> dictionary_of(const Board& board) {
  std::string wanted = lower_case(board.dictionary);
  if (wanted.starts_with("dict_")) wanted.erase(0, 5);
  // OpenCV numbers them in this order.
  int number = cv::aruco::DICT_4X4_50;
  for (const int side : {4, 5, 6, 7}) {
    for (const int count : {50, 100, 250, 1000}) {
      if (wanted == fmt::format("{0}x{0}_{1}", side, count)) {
        return cv::aruco::getPredefinedDictionary(number);
      }
      ++number;
    }
  }
  for (const char* name :
       {"aruco_original", "apriltag_16h5", "apriltag_25h9", "apriltag_36h10", "apriltag_36h11"}) {
    if (wanted == name) return cv::aruco::getPredefinedDictionary(number);
    ++number;
  }
  throw std::invalid_argument(
      "the dictionary must be one of OpenCV's: 4x4_50 to 7x7_1000, aruco_original, or an AprilTag "
      "family such as apriltag_36h11");
}

std::vector<Eigen::Vector2i> marker_squares(const Board& board, bool marker_first) {
  std::vector<Eigen::Vector2i> squares;
  for (int row = 0; row < board.rows; ++row) {
    for (int column = 0; column < board.columns; ++column) {
      if (((row + column) % 2 == 0) == marker_first) squares.emplace_back(column, row);
    }
  }
  return squares;
}

void check_board(const Board& board) {
  if (!board.is_charuco()) return;
  const int markers = dictionary_of(board)->bytesList.rows;
  if (std::ssize(marker_squares(board)) > markers) {
    throw std::invalid_argument(fmt::format("the board needs {} markers, and the dictionary has {}",
                                            marker_squares(board).size(), markers));
  }
}

Target board_target(const Board& board) {
  const Vec2 middle = board.square_m * Vec2(board.columns, board.rows) / 2;
  Target target{TargetKind::kBoard, {}, !board.is_charuco()};
  for (std::size_t i = 0; i < board.corner_count(); ++i) {
    const Vec2 place = board.corner(i) - middle;
    target.points.emplace_back(place.x(), place.y(), 0);
  }
  return target;
}

std::vector<Eigen::AlignedBox2d> black_patches(const Board& board) {
  std::vector<Eigen::AlignedBox2d> patches;
  const auto add = [&](const Vec2& corner, double side) {
    patches.emplace_back(board.square_m * corner, board.square_m * (corner + Vec2(side, side)));
  };
  for (const Eigen::Vector2i& black : marker_squares(board, true)) add(black.cast<double>(), 1);
  if (!board.is_charuco()) return patches;

  const cv::Ptr<cv::aruco::Dictionary> dictionary = dictionary_of(board);
  const int cells = dictionary->markerSize + 2;
  const double cell = kBoardMarkerShare / cells;
  int id = 0;
  for (const Eigen::Vector2i& white : marker_squares(board)) {
    cv::Mat marker;
    dictionary->drawMarker(id++, cells, marker);
    const Vec2 corner = white.cast<double>() + Vec2::Constant((1 - kBoardMarkerShare) / 2);
    for (int y = 0; y < cells; ++y) {
      for (int x = 0; x < cells; ++x) {
        if (marker.at<std::uint8_t>(y, x) == 0) add(corner + cell * Vec2(x, y), cell);
      }
    }
  }
  return patches;
}

}  // namespace sinew::calibration
