#pragma once

#include <vector>

#include "core/track/point_tracks.hpp"

namespace sinew::inline core {

// The marker that has a point.
struct PointClaim {
  int actor = -1;
  int marker = -1;
  // What that marker would lose by giving it up.
  double worth = 0;

  bool held() const { return actor >= 0; }
};

// A frame, as all actors share it.
struct SharedFrame {
  // Since the frame before.
  double seconds = 0;
  PointTracks tracks;
  // One for each point.
  std::vector<PointClaim> claims;
  std::span<const Vec3> points() const { return tracks.points(); }
};

}  // namespace sinew::inline core
