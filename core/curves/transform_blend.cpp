#include "core/curves/transform_blend.hpp"

#include "core/math/rotation.hpp"

namespace sinew::inline core {
namespace {

// Takes the linear part of a twist to the translation of its exponential.
Mat3 screw_matrix(const Vec3& rotation) {
  const double angle = rotation.norm();
  const Mat3 cross = skew(rotation);
  if (angle < 1e-4) return Mat3::Identity() + cross / 2 + cross * cross / 6;
  return Mat3::Identity() + (1 - std::cos(angle)) / square(angle) * cross +
         (angle - std::sin(angle)) / (angle * square(angle)) * cross * cross;
}

}  // namespace

ScaledPlace combine(std::span<const ScaledPlace> transforms, std::span<const double> weights) {
  Vec3 rotation = Vec3::Zero();
  Vec3 slide = Vec3::Zero();
  Vec3 growth = Vec3::Zero();
  for (std::size_t i = 0; i < transforms.size(); ++i) {
    const Rigid3 step = transforms[0].place.inverse() * transforms[i].place;
    const Vec3 own_rotation = log_rotation(step.rotation);
    rotation += weights[i] * own_rotation;
    slide += weights[i] * (screw_matrix(own_rotation).inverse() * step.translation);
    growth += weights[i] * transforms[i].scale.array().max(1e-9).log().matrix();
  }
  return {transforms[0].place * Rigid3{exp_rotation(rotation), screw_matrix(rotation) * slide},
          growth.array().exp()};
}

}  // namespace sinew::inline core
