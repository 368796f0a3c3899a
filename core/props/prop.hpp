#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "core/body/markers.hpp"

namespace sinew::inline core {

// A rigid thing with three or more markers on it.
struct Prop {
  static constexpr std::size_t kMostMarkers = 32;

  std::string name;
  std::vector<std::string> marker_names;
  // In the prop's frame.
  std::vector<Vec3> offsets;
};

struct PropFrame {
  // Absent until the prop is first found. While it is lost, its last place.
  std::optional<Rigid3> world_from_prop;
  bool tracked = false;
  // In the prop's order.
  std::vector<Sample> markers;
};

// A prop through a whole take.
struct PropPerformance {
  Prop prop;
  std::vector<PropFrame> frames;

  std::size_t frames_tracked() const {
    return std::ranges::count(frames, true, &PropFrame::tracked);
  }
};

}  // namespace sinew::inline core
