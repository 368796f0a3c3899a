#pragma once

#include <array>
#include <string>
#include <vector>

#include "dynamics/wrench.hpp"
#include "formats/marker_file.hpp"

namespace sinew::dynamics {

struct ForcePlate {
  // In the file, from 1.
  std::size_t number = 0;
  std::array<Vec3, 4> corners;
  // What the plate does to whatever stands on it: the mean over each frame.
  std::vector<Wrench> reactions;

  double height() const { return (corners[0].y() + corners[2].y()) / 2; }
  // Seen from above: how far a point is beyond the nearest edge. Negative on the plate.
  double beyond_edge(const Vec3& point) const;
};

struct PlateRecord {
  std::vector<ForcePlate> plates;
  // For each plate that is left out, why.
  std::vector<std::string> doubts;
};

// The plates of types 1 to 4 in a C3D, in the world that its markers are in after they are turned
// to `up` and scaled by `unit_factor`. Other files have none.
PlateRecord read_force_plates(const formats::MarkerFile& file, UpAxis up, double unit_factor = 1);

// The subject's mass as a C3D of one subject states it.
std::optional<double> stated_mass_kg(const formats::MarkerFile& file);

}  // namespace sinew::dynamics
