#include "vision/preview.hpp"

#include <algorithm>
#include <opencv2/imgcodecs.hpp>

#include "core/camera/camera_order.hpp"
#include "vision/sources/mats.hpp"

namespace sinew::vision {
namespace {

int parts_of(int whole, int part) { return (whole + part - 1) / part; }

cv::Mat brightest_of_squares(const ImageView& image, int side) {
  cv::Mat small(parts_of(image.height, side), parts_of(image.width, side), CV_8UC1);
  const cv::Mat whole = mat_of(image);
  cv::Mat band;
  for (int row = 0; row < small.rows; ++row) {
    whole.row(row * side).copyTo(band);
    for (int y = row * side + 1; y < std::min((row + 1) * side, image.height); ++y) {
      cv::max(band, whole.row(y), band);
    }
    const std::uint8_t* levels = band.ptr();
    std::uint8_t* out = small.ptr(row);
    for (int x = 0; x < image.width; x += side) {
      *out++ = *std::max_element(levels + x, levels + std::min(x + side, image.width));
    }
  }
  return small;
}

}  // namespace

std::string preview_jpeg(const ImageView& image, int width) {
  std::vector<std::uint8_t> jpeg;
  // A lit room takes more bytes than a dark volume, and is shown coarser.
  for (int side = parts_of(image.width, width);; side += (side + 1) / 2) {
    const cv::Mat small = brightest_of_squares(image, side);
    for (const int quality : {70, 35}) {
      cv::imencode(".jpg", small, jpeg, {cv::IMWRITE_JPEG_QUALITY, quality});
      if (jpeg.size() <= kMostPreviewBytes) return {jpeg.begin(), jpeg.end()};
    }
  }
}

}  // namespace sinew::vision
