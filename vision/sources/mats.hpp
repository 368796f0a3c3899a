#pragma once

#include <opencv2/core.hpp>

#include "vision/image.hpp"

namespace sinew::vision {

// Views as OpenCV has them, and back. No pixel is copied.

inline cv::Mat mat_of(const ImageView& image, int type = CV_8UC1) {
  return {image.height, image.width, type, const_cast<std::uint8_t*>(image.pixels),
          static_cast<std::size_t>(image.stride)};
}

inline cv::Mat mat_of(const ColourView& image) { return mat_of(image.bytes, CV_8UC3); }

inline ImageView view_of(const cv::Mat& image) {
  return {image.data, image.cols, image.rows, static_cast<std::ptrdiff_t>(image.step[0])};
}

}  // namespace sinew::vision
