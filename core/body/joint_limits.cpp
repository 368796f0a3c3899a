#include "core/body/joint_limits.hpp"

#include <algorithm>
#include <cmath>

#include "core/math/rotation.hpp"

namespace sinew::inline core {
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
  limits.prepare();
  return limits;
}

JointLimits JointLimits::mirrored() const {
  const Vec3 flip(-1, 1, 1);
  JointLimits other = *this;
  other.centre_.vec() = -flip.cwiseProduct(centre_.vec());
  other.axis_ = flip.cwiseProduct(axis_);
  other.side_ = flip.cwiseProduct(side_);
  other.third_ = other.axis_.cross(other.side_);
  other.prepare();
  return other;
}

std::optional<Vec3> JointLimits::fractions_of(const Quat& rotation) const {
  if (!limited_) return std::nullopt;
  const Parts parts = split(rotation);
  const Vec2 swing = parts.swing.cwiseProduct(per_reach_);
  return Vec3(parts.twist / reach_.twist, swing.x(), swing.y());
}

void JointLimits::prepare() {
  const auto row = [&](const Vec3& axis) {
    return (centre_ * Quat(0, axis.x(), axis.y(), axis.z())).coeffs().transpose().eval();
  };
  parts_from_rotation_ << centre_.coeffs().transpose(), row(axis_), row(side_), row(third_);
  per_reach_ = reach_.swing.cwiseInverse();
}

JointLimits::Parts JointLimits::split(const Quat& rotation) const {
  Eigen::Vector4d p = parts_from_rotation_ * rotation.coeffs();
  if (p[0] < 0) p = -p;
  const auto [w, x, y, z] = std::array{p[0], p[1], p[2], p[3]};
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

Quat JointLimits::nearest(const Quat& rotation) const {
  Parts parts = split(rotation);
  parts.swing /= std::max(1.0, parts.swing.cwiseProduct(per_reach_).norm());
  if (reach_.swing.x() < kNoSwing) parts.swing.setZero();
  parts.twist = std::clamp(parts.twist, -reach_.twist, reach_.twist);
  return join(parts);
}

std::array<std::optional<Vec3>, 2> JointLimits::outward_axes(const Quat& rotation) const {
  std::array<std::optional<Vec3>, 2> axes;
  if (!limited_) return axes;
  const Parts parts = split(rotation);
  const Vec3 bone = centre_.conjugate() * (rotation * axis_);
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

}  // namespace sinew::inline core
