#pragma once

#include <optional>

#include "core/camera/marker_colours.hpp"
#include "vision/lit/spot_finder.hpp"

namespace sinew::vision {

// An image's strength of one hue, as a grey image.
class HueImage {
 public:
  // Valid until the next call.
  ImageView of(const ColourView& image, const Vec3& rgb);

 private:
  std::vector<std::uint8_t> strength_;
};

// Finds the markers' colour: that in which most spots move. It tries one colour on each image.
class ColourSurvey {
 public:
  explicit ColourSurvey(std::span<const PixelBox> masks) : masks_(masks.begin(), masks.end()) {}

  // The colour, once enough has moved; white for any bright marker.
  std::optional<Vec3> add(const ImageView& grey, const ColourView& colour);

 private:
  struct Trial {
    SpotFinder finder;
    int spots = 0;
    int prominence = 0;
  };

  std::vector<PixelBox> masks_;
  std::vector<Trial> trials_;
  std::size_t images_ = 0;
  HueImage hue_;
};

}  // namespace sinew::vision
