#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/body/markers.hpp"
#include "core/camera/camera.hpp"

namespace sinew::sim {

struct WandSweep {
  // Where the markers sit along it.
  std::vector<double> places_m{0, 0.16, 0.5};
  // Of the box that its middle sweeps. +Y is up.
  Vec3 centre{0, 1.1, 0};
  Vec3 reach{1.4, 0.8, 1.4};
  double seconds = 20;
  double rate = 60;
  std::uint64_t seed = 1;
};

// A wand that is swept and turned smoothly, on a path that never repeats.
MarkerTake wave_wand(const WandSweep& sweep);

// A grey image, row after row, of black patches in the plane z = 0 on white paper with a margin,
// before a grey wall.
std::vector<std::uint8_t> photograph_print(const Lens& lens, const Rigid3& camera_from_print,
                                           std::span<const Eigen::AlignedBox2d> patches);

}  // namespace sinew::sim
