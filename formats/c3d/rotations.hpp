#pragma once

#include <optional>
#include <vector>

#include "core/math/types.hpp"
#include "formats/c3d/layout.hpp"

namespace sinew::formats::c3d {

// The ROTATION group of markerless systems: each segment's place in the lab, stored after the
// frames.
struct Rotations {
  // A 4x4 matrix by columns, in the points' unit, and then its reliability: negative in a gap.
  using Entry = Eigen::Matrix<float, 17, 1>;

  static Entry gap();

  std::size_t segments = 0;
  // Of each segment in a frame.
  std::size_t samples = 0;
  // All segments of one sample, and then of the next.
  std::vector<Entry> entries;
};

// Those that a file which is cut short lacks are gaps.
Rotations read_rotations(InputFile& file, const Layout& layout);
std::string rotation_bytes(const Rotations& rotations);

void rotate_segments(Rotations& rotations, const Mat3& new_from_old);
void scale_rotations(Rotations& rotations, double factor);
// For `frames` at another rate, of which each lasts `stride` old ones.
void resample_rotations(Rotations& rotations, double stride, std::size_t frames);

}  // namespace sinew::formats::c3d
