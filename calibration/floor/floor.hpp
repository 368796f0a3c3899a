#pragma once

#include <span>

#include "calibration/floor/rests.hpp"
#include "calibration/verdict.hpp"

namespace sinew::calibration {

struct FloorFit {
  // The floor's frame has +Y up, and its origin on the floor.
  Rigid3 floor_from_rig;
  Verdict verdict;
  // The L-frame's corner and the ends of its long and short arms, or where feet rested.
  std::vector<Vec3> points;
  // The standard deviation of the floor's tilt, for a walk.
  double tilt_uncertainty_rad = 0;
};

// Three markers on the floor: a corner, and the ends of two arms at a right angle.
struct LFrame {
  // From the corner, the long one first. If absent, any one such figure is taken.
  std::optional<std::array<double, 2>> arms_m;
  // With the long arm along +Z and Y up: whether the short one is along +X, if that is known.
  std::optional<bool> short_arm_plus_x;
  // Of the markers' centres above the floor.
  double height_m = 0.007;
};

// The origin is under the corner, and the long arm points along +Z.
FloorFit floor_from_l_frame(const Rig& rig, std::span<const RestingPlace> places,
                            const LFrame& frame);

// From where the lowest markers of a walking person rest, `height_m` above the floor. The origin is
// amid the steps.
FloorFit floor_from_walk(const Rig& rig, std::span<const RestingPlace> rested, double height_m);

// Up is as the cameras are held, and the floor is at the lowest of the points.
Rigid3 guess_floor(const Rig& rig, std::span<const Vec3> points);

// A floor's frame, with +Z as near to `forward` as it can be.
Rigid3 floor_frame(const Vec3& origin, const Vec3& up, const Vec3& forward);

// Moves the rig into a floor's frame, turned so that `up` is up. Returns new_from_old.
Rigid3 set_floor(Rig& rig, const Rigid3& floor_from_rig, UpAxis up);

Vec3 mean_point(std::span<const Vec3> points);

}  // namespace sinew::calibration
