#pragma once

#include <memory>

#include "core/curves/arc_path.hpp"
#include "core/math/rotation.hpp"

namespace sinew::inline core::animate {

// Any parameter over time: a value or a curve, and what actions add to it as they set in.
struct Track {
  struct Drive {
    Onset onset;
    // For a rotation, its axis times its angle.
    CurveValue change;
  };

  Track(double number = 0) : value(number, 0, 0, 0) {}
  Track(const Vec3& vector) : value(vector.x(), vector.y(), vector.z(), 0) {}
  Track(const Quat& rotation) : value(rotation.coeffs()) {}

  double number(double time_s) const { return vector(time_s).x(); }
  Vec3 vector(double time_s) const {
    CurveValue sum = curve ? curve->at(time_s) : value;
    for (const Drive& drive : drives) sum += drive.onset.at(time_s) * drive.change;
    return sum.head<3>();
  }
  Quat rotation(double time_s) const {
    Quat driven(curve ? curve->at(time_s) : value);
    for (const Drive& drive : drives)
      driven = exp_rotation(drive.onset.at(time_s) * drive.change.head<3>()) * driven;
    return driven;
  }

  CurveValue value;
  // Null if it has the value.
  std::shared_ptr<const Curve> curve;
  std::vector<Drive> drives;
};

// How much an edit counts, from 0 to 1.
struct Weight {
  Track track = 1.0;
  std::optional<Onset> in, out;

  double at(double time_s) const {
    const double window = (in ? in->at(time_s) : 1) * (out ? 1 - out->at(time_s) : 1);
    return window == 0 ? 0 : window * std::clamp(track.number(time_s), 0.0, 1.0);
  }
};

// The distance that a speed has covered since time 0, with a continuous slope.
class Odometer {
 public:
  explicit Odometer(Track speed) : speed_(std::move(speed)) {}

  // It remembers the way, so a later call for a time nearby is quick.
  double at(double time_s);

 private:
  double between(double from_s, double to_s) const;

  Track speed_;
  std::vector<double> marks_{0};
};

// A way along a path.
struct Journey {
  ArcPath path;
  // In metres a second, or else the share of the path that is done.
  std::optional<Track> speed, progress;
};

}  // namespace sinew::inline core::animate
