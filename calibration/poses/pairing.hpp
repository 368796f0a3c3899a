#pragma once

#include "calibration/target.hpp"

namespace sinew::calibration {

// The target in two cameras at one instant, in ideal coordinates.
struct PairedView {
  // By the first camera's clock.
  double time_s = 0;
  // Those that both saw, and where.
  std::vector<std::size_t> points;
  std::vector<Vec3> first;
  std::vector<Vec3> second;
};

// Two cameras' tracks in ideal coordinates.
struct TrackPair {
  const TargetTrack* first;
  const TargetTrack* second;
  const Target* target;

  // Which of the first's views the second has too, if its clock is `offset_s` ahead. Looks at no
  // more than `most` of them.
  std::vector<const TargetView*> shared(double offset_s, std::size_t most) const;
  // At most `most` of those, evenly spaced.
  std::vector<PairedView> views(double offset_s, std::size_t most) const;
};

// The distance in ideal coordinates, with a sign, from two rays to the nearest two that meet.
inline double epipolar_error(const Mat3& essential, const Vec3& first, const Vec3& second) {
  const Vec3 line = essential * first;
  const Vec3 back = essential.transpose() * second;
  return second.dot(line) /
         std::sqrt(line.head<2>().squaredNorm() + back.head<2>().squaredNorm() + 1e-30);
}

// The few offsets of the second clock at which the two tracks best fit one epipolar geometry.
std::vector<double> likely_offsets(const TrackPair& pair, double most_offset_s);

}  // namespace sinew::calibration
