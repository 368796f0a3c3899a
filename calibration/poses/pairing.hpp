#pragma once

#include "calibration/target.hpp"
#include "core/math/rotation.hpp"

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

inline Mat3 essential_of(const Rigid3& second_from_first) {
  return skew(second_from_first.translation) * second_from_first.rotation.toRotationMatrix();
}

// The distance in ideal coordinates, with a sign, from two rays to the nearest two that meet.
inline double epipolar_error(const Mat3& essential, const Vec3& first, const Vec3& second) {
  const Vec3 line = essential * first;
  const Vec3 back = essential.transpose() * second;
  return second.dot(line) /
         std::sqrt(line.head<2>().squaredNorm() + back.head<2>().squaredNorm() + 1e-30);
}

using RayPair = std::pair<Vec3, Vec3>;

struct EpipolarFit {
  Mat3 essential = Mat3::Zero();
  // What it leaves unexplained; infinite if there is no fit.
  double misfit = INFINITY;
};

// The eight-point algorithm, with outliers weighted down. It needs 24 pairs.
EpipolarFit fit_epipolar(std::span<const RayPair> rays);

// The few offsets of the second clock at which the two tracks best fit one epipolar geometry.
std::vector<double> likely_offsets(const TrackPair& pair, double most_offset_s);

}  // namespace sinew::calibration
