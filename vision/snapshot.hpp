#pragma once

#include <cstdint>
#include <vector>

#include "vision/frame_source.hpp"

namespace sinew::vision {

// A copy of a camera's image, in whichever form cost the camera's thread least.
struct Snapshot {
  // A JPEG while `channels` is 0; else rows without padding, of grey or of blue, green and red.
  std::vector<std::uint8_t> bytes;
  int width = 0;
  int height = 0;
  int channels = 0;
};

// Of the image that was grabbed. Both give one without bytes for a damaged image.
Snapshot snapshot_of(FrameSource& source);
Snapshot decoded(Snapshot snapshot);

}  // namespace sinew::vision
