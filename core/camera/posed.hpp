#pragma once

#include "core/camera/camera.hpp"

namespace sinew::inline core {

// Cameras that have not been posed all stand at the origin.
inline bool has_poses(const Rig& rig) {
  for (std::size_t i = 0; i < rig.cameras.size(); ++i) {
    for (std::size_t j = 0; j < i; ++j) {
      if (rig.cameras[i].position() == rig.cameras[j].position()) return false;
    }
  }
  return true;
}

}  // namespace sinew::inline core
