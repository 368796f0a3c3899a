#pragma once

#include <cstddef>
#include <cstdint>

namespace sinew::vision {

// Grey pixels that belong to someone else, top row first.
struct ImageView {
  const std::uint8_t* pixels = nullptr;
  int width = 0;
  int height = 0;
  // From one row to the next, in bytes.
  std::ptrdiff_t stride = 0;

  const std::uint8_t* row(int y) const { return pixels + y * stride; }
};

// The same in colour: blue, green and red for each pixel.
struct ColourView {
  ImageView bytes;
};

}  // namespace sinew::vision
