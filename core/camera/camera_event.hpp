#pragma once

#include <string>
#include <variant>
#include <vector>

#include "core/camera/spotted_image.hpp"

namespace sinew::inline core {

struct CameraOpened {
  int width = 0;
  int height = 0;
  double rate = 0;
  // A sentence for each setting that it did not take.
  std::vector<std::string> mismatches;
};

// It cannot be opened, or has failed.
struct CameraLost {
  std::string cause;
};

// What a live camera tells, be it on this machine or at a node.
using CameraEvent = std::variant<CameraOpened, CameraLost, SpottedImage>;

}  // namespace sinew::inline core
