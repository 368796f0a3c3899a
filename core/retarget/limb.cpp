#include "core/retarget/limb.hpp"

#include <algorithm>

#include "core/retarget/rotations.hpp"

namespace sinew::inline core {
namespace {

// Shares of the limb's length: the last of its stretch, which it only nears, and how far a straight
// limb may overshoot a target before it has to bend.
constexpr double kLastStretch = 0.02;
constexpr double kStraightOvershoot = 0.015;
constexpr double kAlmostStraight = radians(30);

}  // namespace

PosedLimb PosedLimb::arm(const Physique& body, std::size_t side, const Stance& stance) {
  return {body, body.sides[side].arm, outward(side).cross(Vec3::UnitZ()), stance};
}

PosedLimb PosedLimb::leg(const Physique& body, std::size_t side, const Stance& stance) {
  return {body, body.sides[side].leg, Vec3::UnitX(), stance};
}

PosedLimb::PosedLimb(const Physique& body, const LimbJoints& joints, const Vec3& rest_hinge,
                     const Stance& stance)
    : joints_(joints),
      upper_(stance[joints.upper].rotation * body.offset[joints.lower]),
      lower_(stance[joints.lower].rotation * body.offset[joints.end]),
      hinge_(stance[joints.upper].rotation * rest_hinge) {
  // A motion's knee may be no true hinge. Once it is well bent, it shows its own axis.
  const Vec3 folded = upper_.cross(lower_);
  const Vec3 sideways = folded - hinge_ * std::min(0.0, hinge_.dot(folded));
  hinge_ = (sideways + 0.2 * upper_.norm() * lower_.norm() * hinge_).normalized();
  bend_ = std::atan2(hinge_.dot(folded), upper_.dot(lower_));
  squares_ = upper_.squaredNorm() + lower_.squaredNorm();
  products_ = 2 * std::sqrt(square(hinge_.dot(folded)) + square(upper_.dot(lower_))) + 1e-18;
}

double PosedLimb::span(double bend) const {
  return std::sqrt(std::max(1e-12, squares_ + products_ * std::cos(bend)));
}

double PosedLimb::shortening(double bend) const {
  return products_ * std::sin(bend) / (2 * span(bend));
}

void PosedLimb::aim(double bend, const Vec3& target, Stance& stance) const {
  Rigid3& upper = stance[joints_.upper];
  Rigid3& lower = stance[joints_.lower];
  const Quat fold = about(hinge_, bend - bend_);
  const Vec3 folded = upper_ + fold * lower_;
  const Quat swing = shortest_arc(folded, target - upper.translation);
  upper.rotation = swing * upper.rotation;
  lower = {swing * fold * lower.rotation, upper.translation + swing * upper_};
  stance[joints_.end].translation = upper.translation + swing * folded;
}

void PosedLimb::reach(const Vec3& target, Stance& stance) const {
  const double longest = span(0);
  const double slack_before = longest - span(bend_);
  const double last = std::min(slack_before, kLastStretch * longest) + 1e-12;
  double slack = longest - (target - stance[joints_.upper].translation).norm();
  if (slack > slack_before) {
    const double margin = kStraightOvershoot * longest * closeness(bend_, 0, kAlmostStraight);
    slack = slack_before + soft_excess(slack - slack_before, margin);
  } else if (slack < last) {
    slack = last * std::exp(slack / last - 1);
  }
  double bend = std::acos(std::clamp((square(longest - slack) - squares_) / products_, -0.98, 1.0));
  // A joint that is bent backward has to pass through straight.
  if (bend_ < 0) bend = bend < -bend_ ? -bend : bend + 2 * bend_ * std::exp(-5 * (bend + bend_));
  aim(bend, target, stance);
}

}  // namespace sinew::inline core
