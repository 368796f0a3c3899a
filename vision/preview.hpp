#pragma once

#include <string>

#include "vision/image.hpp"

namespace sinew::vision {

// A JPEG of at most `width` pixels across and kMostPreviewBytes. Each pixel is the brightest of
// those that it stands for, so a far marker keeps its grey level.
std::string preview_jpeg(const ImageView& image, int width);

}  // namespace sinew::vision
