#pragma once

#include "core/camera/camera.hpp"
#include "vision/image.hpp"

namespace sinew::vision {

// The passes over a whole lit image, with the widest vector instructions that the processor has.
// Outputs have the image's size, with no gaps between their rows.

struct ContrastScan {
  // How far from a pixel its surroundings are read.
  int radius = 0;
  std::uint8_t least = 0;
  // Outside this, a pixel must also be brighter than the background.
  PixelBox open;
};

// By how much each pixel is brighter than both sides of it, along at least two of four lines; 0 if
// that is under `least`. A spot or a streak is, and an edge or a corner is not. The border is left
// as it is.
void write_contrast(const ImageView& image, const std::uint8_t* background,
                    const ContrastScan& scan, std::uint8_t* contrast);

// Moves every `stride`th row from `first` toward the image's, by up to `step` levels.
void follow_image(const ImageView& image, int first, int stride, std::uint8_t step,
                  std::uint8_t* background);

// How much of this hue each pixel has. A grey has none, nor has a hue that is 45° from it.
void write_hue_strength(const ColourView& image, const Vec3& rgb, std::uint8_t* strength);

}  // namespace sinew::vision
