#pragma once

#include <cstdint>
#include <vector>

namespace sinew::media {

// Red, green and blue for each pixel, with the top row first.
struct RgbImage {
  int width = 0;
  int height = 0;
  std::vector<std::uint8_t> pixels;
};

}  // namespace sinew::media
