#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

namespace sinew::media {

// Red, green and blue for each pixel, with the top row first.
struct RgbImage {
  int width = 0;
  int height = 0;
  std::vector<std::uint8_t> pixels;
};

// A width and a height, scaled down to at most `longest_side`, and even as video codecs want them.
inline std::pair<int, int> video_size(int width, int height, int longest_side) {
  const double share = std::min(1.0, 1.0 * longest_side / std::max(width, height));
  const auto even = [&](int side) { return std::max(static_cast<int>(share * side) / 2 * 2, 2); };
  return {even(width), even(height)};
}

}  // namespace sinew::media
