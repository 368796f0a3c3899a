#pragma once

#include <array>
#include <optional>

#include "core/math/types.hpp"

namespace sinew::inline core {

struct AngleRange {
  double low = -kPi;
  double high = kPi;
};

// The rotations that a joint can take: a swing of its axis within an elliptical cone, and a twist
// about that axis. A hinge has the twist alone. All directions are in the parent's frame.
class JointLimits {
 public:
  // No limits at all.
  JointLimits() = default;

  static JointLimits hinge(const Vec3& axis, AngleRange range);

  // `axis` runs along the bone. The swings are about `side` and about `axis.cross(side)`.
  static JointLimits ball(const Vec3& axis, AngleRange twist, const Vec3& side,
                          AngleRange about_side, AngleRange about_third);

  // The limits of the same joint on the body's other side.
  JointLimits mirrored() const;

  const Vec3& axis() const { return axis_; }

  // Moves a rotation that is out of range to the boundary, and says whether it had to.
  bool clamp(Quat& rotation) const {
    if (!limited_ || contains(rotation)) return false;
    rotation = nearest(rotation);
    return true;
  }

  // For the swing and for the twist: if it is at its limit, the unit axis of the rotation that
  // leaves the range fastest.
  std::array<std::optional<Vec3>, 2> outward_axes(const Quat& rotation) const;

  // The rotation at these fractions of the range, each from -1 to 1.
  Quat at(double twist, double about_side, double about_third) const;
  // The reverse of at(), nearly. Nothing without limits.
  std::optional<Vec3> fractions_of(const Quat& rotation) const;

 private:
  // Sines of half angles, which need no trigonometry to compare.
  struct Parts {
    double twist;
    Vec2 swing;
  };
  bool contains(const Quat& rotation) const {
    const Eigen::Vector4d p = parts_from_rotation_ * rotation.coeffs();
    const double length = square(p[0]) + square(p[1]);
    const Vec2 swing(p[0] * p[2] - p[1] * p[3], p[0] * p[3] + p[1] * p[2]);
    return square(p[1]) <= square(reach_.twist) * length &&
           swing.cwiseProduct(per_reach_).squaredNorm() < length;
  }
  Quat nearest(const Quat& rotation) const;
  void prepare();
  Parts split(const Quat& rotation) const;
  Quat join(const Parts& parts) const;

  bool limited_ = false;
  Quat centre_ = Quat::Identity();
  Vec3 axis_ = Vec3::UnitX();
  Vec3 side_ = Vec3::UnitY();
  Vec3 third_ = Vec3::UnitZ();
  Parts reach_{1, Vec2::Ones()};
  // From the above: a quaternion's scalar and its parts along the three axes, seen from the centre.
  Eigen::Matrix4d parts_from_rotation_ = Eigen::Matrix4d::Identity();
  Vec2 per_reach_ = Vec2::Ones();
};

}  // namespace sinew::inline core
