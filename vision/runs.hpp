#pragma once

#include <optional>
#include <span>

#include "vision/image.hpp"

namespace sinew::vision {

// The pixels from `begin` up to `end` in one row.
struct PixelRun {
  int y = 0;
  int begin = 0;
  int end = 0;
};

// Writes the runs of pixels above the threshold in reading order, and returns their number, or
// nothing if they do not fit. It uses the widest vector instructions that the processor has.
std::optional<std::size_t> find_runs(const ImageView& image, std::uint8_t threshold,
                                     std::span<PixelRun> runs);

}  // namespace sinew::vision
