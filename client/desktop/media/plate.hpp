#pragma once

#include <array>
#include <memory>
#include <optional>
#include <vector>

#include "client/desktop/eye.hpp"
#include "media/rgb_image.hpp"
#include "sinew/v1/takes.pb.h"

namespace sinew::client {

// A picture of a reference video, as it is to be shown.
struct Reference {
  std::shared_ptr<const media::RgbImage> image;
  // Set if the scene is to be seen through its camera.
  std::optional<v1::Medium> through;
};

// The same, as triangles. Each corner has x and y from -1 to 1 over the viewport, and its place in
// the image.
struct Plate {
  std::shared_ptr<const media::RgbImage> image;
  std::vector<std::array<float, 4>> corners;
  // It is the background, and not an inset.
  bool is_behind = false;
};

// Through a camera, this also puts the eye in its place, and the picture is freed of its lens's
// distortion, so that what is drawn lies on what was filmed.
Plate plate_of(const Reference& reference, Eye& eye);

}  // namespace sinew::client
