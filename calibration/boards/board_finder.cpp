#include "calibration/boards/board_finder.hpp"

#include <algorithm>
#include <map>
#include <opencv2/calib3d.hpp>
#include <opencv2/imgproc.hpp>

#include "calibration/boards/aruco.hpp"
#include "core/math/statistics.hpp"

namespace sinew::calibration {
namespace {

using BoardCorners = std::vector<std::optional<Vec2>>;
using ImagePoints = std::vector<cv::Point2f>;

constexpr std::size_t kLeastCharucoCorners = 5;

// `clear_px` is how far round the corner the image holds nothing but its own two edges.
std::optional<Vec2> sharpened(const cv::Mat& image, const cv::Point2f& corner, double clear_px) {
  const int reach = std::clamp(static_cast<int>(clear_px), 2, 11);
  if (!cv::Rect2f(2, 2, image.cols - 5, image.rows - 5).contains(corner)) return std::nullopt;
  ImagePoints point{corner};
  cv::cornerSubPix(image, point, {reach, reach}, {-1, -1},
                   {cv::TermCriteria::COUNT + cv::TermCriteria::EPS, 30, 0.005});
  // OpenCV gives the guess back if it finds no corner.
  if (point[0] == corner) return std::nullopt;
  return Vec2(point[0].x, point[0].y);
}

BoardCorners find_chessboard(const cv::Mat& image, const Board& board) {
  const cv::Size size(board.columns - 1, board.rows - 1);
  // Searching a large image is slow, and no surer.
  const double shrink = std::max(1.0, std::max(image.cols, image.rows) / 1280.0);
  cv::Mat small;
  cv::resize(image, small, {}, 1 / shrink, 1 / shrink, cv::INTER_AREA);
  ImagePoints found;
  const int flags =
      cv::CALIB_CB_ADAPTIVE_THRESH | cv::CALIB_CB_NORMALIZE_IMAGE | cv::CALIB_CB_FAST_CHECK;
  if (!cv::findChessboardCorners(small, size, found, flags) &&
      !cv::findChessboardCornersSB(small, size, found)) {
    return {};
  }
  for (cv::Point2f& point : found) {
    point = (point + cv::Point2f(0.5, 0.5)) * shrink - cv::Point2f(0.5, 0.5);
  }
  // Seen from its front, the rows turn clockwise into the columns.
  if ((found[1] - found[0]).cross(found[size.width] - found[0]) < 0) {
    for (auto row = found.begin(); row != found.end(); row += size.width) {
      std::reverse(row, row + size.width);
    }
  }
  BoardCorners corners;
  for (const cv::Point2f& point : found) {
    double nearest = INFINITY;
    for (const cv::Point2f& other : found) {
      if (&other != &point) nearest = std::min(nearest, cv::norm(other - point));
    }
    corners.push_back(sharpened(image, point, 0.35 * nearest));
    if (!corners.back()) return {};
  }
  return corners;
}

// The markers that were found, each with its square by one of the two layouts.
class MarkerLayout {
 public:
  MarkerLayout(const std::map<int, ImagePoints>& markers, const Board& board, bool marker_first) {
    const std::vector<Eigen::Vector2i> squares = marker_squares(board, marker_first);
    for (const auto& [id, outline] : markers) {
      if (id < std::ssize(squares)) outlines_[{squares[id].x(), squares[id].y()}] = outline;
    }
  }

  // How far the markers are from lying on one plane by this layout, in squares.
  double misfit() const {
    Matches all;
    for (const auto& [square, outline] : outlines_) all.add(square, outline);
    if (outlines_.size() < 3) return INFINITY;
    const cv::Mat homography = cv::findHomography(all.in_image, all.on_board);
    if (homography.empty()) return INFINITY;
    ImagePoints mapped;
    cv::perspectiveTransform(all.in_image, mapped, homography);
    std::vector<double> residuals(mapped.size());
    for (std::size_t i = 0; i < mapped.size(); ++i)
      residuals[i] = cv::norm(mapped[i] - all.on_board[i]);
    return median(std::move(residuals));
  }

  // The corner at the top left of a square, if both markers that touch it were found. It is midway
  // between them, whatever their size.
  std::optional<Vec2> corner(const cv::Mat& image, int column, int row) const {
    Matches near;
    for (const Square& square : {Square{column - 1, row - 1}, Square{column, row - 1},
                                 Square{column - 1, row}, Square{column, row}}) {
      if (outlines_.contains(square)) near.add(square, outlines_.at(square));
    }
    if (near.in_image.size() < 8) return std::nullopt;
    const cv::Mat homography = cv::findHomography(near.on_board, near.in_image);
    if (homography.empty()) return std::nullopt;
    ImagePoints guess;
    cv::perspectiveTransform(ImagePoints{cv::Point2f(column, row)}, guess, homography);
    double clear_px = INFINITY;
    for (const cv::Point2f& at : near.in_image)
      clear_px = std::min(clear_px, cv::norm(at - guess[0]));
    return sharpened(image, guess[0], 0.7 * clear_px);
  }

 private:
  using Square = std::pair<int, int>;

  struct Matches {
    ImagePoints on_board;
    ImagePoints in_image;

    void add(const Square& square, const ImagePoints& outline) {
      const cv::Point2f middle(square.first + 0.5F, square.second + 0.5F);
      for (const auto& [x, y] : {std::pair{-1, -1}, {1, -1}, {1, 1}, {-1, 1}}) {
        on_board.push_back(middle + cv::Point2f(x, y) * (kBoardMarkerShare / 2));
      }
      in_image.insert(in_image.end(), outline.begin(), outline.end());
    }
  };

  std::map<Square, ImagePoints> outlines_;
};

BoardCorners find_charuco(const cv::Mat& image, const Board& board) {
  const cv::Ptr<cv::aruco::DetectorParameters> parameters = cv::aruco::DetectorParameters::create();
  // Two windows find as much as the default three.
  parameters->adaptiveThreshWinSizeMin = 7;
  parameters->adaptiveThreshWinSizeStep = 16;
  std::vector<ImagePoints> outlines;
  std::vector<int> ids;
  cv::aruco::detectMarkers(image, dictionary_of(board), outlines, ids, parameters);
  std::map<int, ImagePoints> markers;
  for (std::size_t i = 0; i < ids.size(); ++i) {
    if (std::ranges::count(ids, ids[i]) == 1) markers[ids[i]] = outlines[i];
  }
  MarkerLayout layout(markers, board, false);
  const MarkerLayout older(markers, board, true);
  if (board.rows % 2 == 0 && older.misfit() < layout.misfit()) layout = older;
  if (layout.misfit() > 0.25) return {};

  BoardCorners corners;
  for (int row = 1; row < board.rows; ++row) {
    for (int column = 1; column < board.columns; ++column) {
      corners.push_back(layout.corner(image, column, row));
    }
  }
  const std::size_t count = corners.size() - std::ranges::count(corners, std::optional<Vec2>());
  return count >= kLeastCharucoCorners ? corners : BoardCorners();
}

BoardCorners find_mirrored_charuco(const cv::Mat& image, const Board& board) {
  cv::Mat mirrored;
  cv::flip(image, mirrored, 1);
  BoardCorners corners = find_charuco(mirrored, board);
  for (std::optional<Vec2>& corner : corners) {
    if (corner) corner->x() = image.cols - 1 - corner->x();
  }
  return corners;
}

}  // namespace

std::vector<std::optional<Vec2>> BoardFinder::find(const vision::ImageView& image) {
  const cv::Mat as_taken(image.height, image.width, CV_8UC1,
                         const_cast<std::uint8_t*>(image.pixels), image.stride);
  // A chessboard's corners are the same in either print.
  if (!board_.is_charuco()) return find_chessboard(as_taken, board_);
  const int likelier = finds_[1] > finds_[0] ? 1 : 0;
  for (const int inverted : {likelier, 1 - likelier}) {
    if (inverted != likelier && finds_[likelier] >= 3) break;
    const cv::Mat print = inverted == 1 ? cv::Mat(~as_taken) : as_taken;
    for (const bool mirrored : {mirrored_last_, !mirrored_last_}) {
      BoardCorners corners =
          mirrored ? find_mirrored_charuco(print, board_) : find_charuco(print, board_);
      if (corners.empty()) continue;
      finds_[inverted] += 1;
      mirrored_last_ = mirrored;
      return corners;
    }
  }
  return {};
}

}  // namespace sinew::calibration
