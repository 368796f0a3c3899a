#include "core/body/joint_limits.hpp"

#include <algorithm>
#include <cmath>

#include "core/math/rotation.hpp"

namespace sinew {
namespace {

constexpr double kNoSwing = 1e-7;
constexpr double kAtLimit = 0.999;

double middle(AngleRange range) { return (range.low + range.high) / 2; }
double reach_of(AngleRange range) { return std::sin((range.high - range.low) / 4); }

}  // namespace

JointLimits JointLimits::hinge(const Vec3& axis, AngleRange range) {
  return ball(axis, range, axis.unitOrthogonal(), {-kNoSwing, kNoSwing}, {-kNoSwing, kNoSwing});
}

JointLimits JointLimits::ball(const Vec3& axis, AngleRange twist, const Vec3& side,
                              AngleRange about_side, AngleRange about_third) {
  JointLimits limits;
  limits.limited_ = true;
  limits.axis_ = axis;
  limits.side_ = side;
  limits.third_ = axis.cross(side);
  limits.centre_ = exp_rotation(middle(about_side) * side + middle(about_third) * limits.third_) *
                   about(axis, middle(twist));
  // The cone's axes are given before the twist, and used after it.
  const Quat untwist = about(axis, -middle(twist));
  limits.side_ = untwist * limits.side_;
  limits.third_ = untwist * limits.third_;
  limits.reach_ = {reach_of(twist), {reach_of(about_side), reach_of(about_third)}};
  return limits;
}

JointLimits JointLimits::mirrored() const {
  const Vec3 flip(-1, 1, 1);
  JointLimits other = *this;
  other.centre_.vec() = -flip.cwiseProduct(centre_.vec());
  other.axis_ = flip.cwiseProduct(axis_);
  other.side_ = flip.cwiseProduct(side_);
  other.third_ = other.axis_.cross(other.side_);
  return other;
}

JointLimits::Parts JointLimits::split(const Quat& from_centre) const {
  const double sign = from_centre.w() < 0 ? -1 : 1;
  const double w = sign * from_centre.w();
  const double x = sign * from_centre.vec().dot(axis_);
  const double y = sign * from_centre.vec().dot(side_);
  const double z = sign * from_centre.vec().dot(third_);
  const double length = std::sqrt(w * w + x * x);
  if (length < 1e-9) return {0, {y, z}};
  return {x / length, Vec2(w * y - x * z, w * z + x * y) / length};
}

Quat JointLimits::join(const Parts& parts) const {
  const auto from_sines = [](const Vec3& v) {
    return Quat(std::sqrt(std::max(0.0, 1 - v.squaredNorm())), v.x(), v.y(), v.z());
  };
  return centre_ * from_sines(parts.swing.x() * side_ + parts.swing.y() * third_) *
         from_sines(parts.twist * axis_);
}

bool JointLimits::clamp(Quat& rotation) const {
  if (!limited_) return false;
  Parts parts = split(centre_.conjugate() * rotation);
  const double swing = parts.swing.cwiseQuotient(reach_.swing).squaredNorm();
  if (swing <= 1 && std::abs(parts.twist) <= reach_.twist) return false;
  if (swing > 1) parts.swing /= std::sqrt(swing);
  parts.twist = std::clamp(parts.twist, -reach_.twist, reach_.twist);
  rotation = join(parts);
  return true;
}

std::array<std::optional<Vec3>, 2> JointLimits::outward_axes(const Quat& rotation) const {
  std::array<std::optional<Vec3>, 2> axes;
  if (!limited_) return axes;
  const Quat from_centre = centre_.conjugate() * rotation;
  const Parts parts = split(from_centre);
  const Vec3 bone = from_centre * axis_;
  const Vec2 share = parts.swing.cwiseQuotient(reach_.swing);
  if (reach_.swing.x() > kNoSwing && share.squaredNorm() > kAtLimit) {
    // The swing's sines are (axis x bone) / chord; this is the ellipse's gradient through that.
    const Vec2 normal = share.cwiseQuotient(reach_.swing);
    const double chord = std::sqrt(2 + 2 * axis_.dot(bone));
    const Vec3 by_bone = (normal.x() * side_ + normal.y() * third_).cross(axis_) -
                         axis_ * (normal.dot(parts.swing) / chord);
    axes[0] = centre_ * bone.cross(by_bone).normalized();
  }
  if (std::abs(parts.twist) > kAtLimit * reach_.twist) {
    axes[1] = centre_ * (std::copysign(1.0, parts.twist) * (axis_ + bone).normalized());
  }
  return axes;
}

Quat JointLimits::at(double twist, double about_side, double about_third) const {
  Vec2 share(about_side, about_third);
  share /= std::max(1.0, share.norm());
  const auto scaled = [](double reach, double by) { return std::sin(by * std::asin(reach)); };
  Quat rotation =
      join({scaled(reach_.twist, twist),
            {scaled(reach_.swing.x(), share.x()), scaled(reach_.swing.y(), share.y())}});
  rotation.normalize();
  clamp(rotation);
  return rotation;
}

}  // namespace sinew
