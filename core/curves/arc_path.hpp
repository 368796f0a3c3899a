#pragma once

#include <span>

#include "core/curves/curve.hpp"

namespace sinew::inline core {

// A natural spline through points, found by the distance along it. Past its ends an open path goes
// straight on, and a closed one round again.
class ArcPath {
 public:
  // Throws std::invalid_argument for too few points, or two in a row at one place.
  ArcPath(std::span<const Vec3> points, bool closed);

  double length() const { return lengths_.back(); }
  Vec3 at(double distance) const;
  // Of unit length.
  Vec3 direction(double distance) const;

 private:
  void measure_to(double end, int depth);
  double parameter_at(double distance) const;
  Vec3 velocity(double parameter) const;
  double length_between(double from, double to) const;

  Curve curve_;
  // At a few places in each piece: the spline's parameter, and the distance from the start.
  std::vector<double> parameters_, lengths_;
};

}  // namespace sinew::inline core
