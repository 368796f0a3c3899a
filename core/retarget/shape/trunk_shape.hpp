#pragma once

#include <optional>
#include <span>
#include <vector>

#include "core/retarget/shape/skin_points.hpp"

namespace sinew::inline core {

// The room that the trunk and the head take up: a stack of elliptical slices, and an ellipsoid.
// It is empty for a character without a skin. `stance` is a Stance of the same character.
class TrunkShape {
 public:
  TrunkShape() = default;
  TrunkShape(const Anatomy& anatomy, std::span<const Rigid3> straight,
             std::span<const SkinPoint> skin);

  // The move that takes a ball out of the body, away from the spine. It grows smoothly from zero.
  Vec3 push(std::span<const Rigid3> stance, const Vec3& centre, double radius) const;

  // The height of the lowest point; infinite if there is none.
  double lowest(std::span<const Rigid3> stance) const;

 private:
  struct Ellipsoid {
    JointIndex bone = 0;
    Vec3 centre = Vec3::Zero();
    Vec3 radii = Vec3::Zero();
  };

  static std::optional<Ellipsoid> around(std::span<const Vec3> points, JointIndex bone,
                                         const Vec3& joint);

  std::vector<Ellipsoid> slices_;
  std::optional<Ellipsoid> head_;
};

}  // namespace sinew::inline core
