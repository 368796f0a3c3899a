#pragma once

#include <opencv2/aruco.hpp>

#include "calibration/boards/board.hpp"

namespace sinew::calibration {

// Throws std::invalid_argument for an unknown name.
cv::Ptr<cv::aruco::Dictionary> dictionary_of(const Board& board);

// The column and row of each marker's square. Before version 4.6, OpenCV began a board that has an
// even number of rows with a marker, and not with a black square.
std::vector<Eigen::Vector2i> marker_squares(const Board& board, bool marker_first = false);

}  // namespace sinew::calibration
