#include "core/math/rotation.hpp"

#include <Eigen/SVD>
#include <cmath>

namespace sinew::inline core {
namespace {

double unwrap(double angle, double near) { return near + std::remainder(angle - near, 2 * kPi); }

Vec3 unwrap(const Vec3& angles, const Vec3& near) {
  return {unwrap(angles[0], near[0]), unwrap(angles[1], near[1]), unwrap(angles[2], near[2])};
}

}  // namespace

Quat exp_rotation(const Vec3& axis_angle) {
  const double angle = axis_angle.norm();
  return angle < 1e-8 ? small_rotation(axis_angle) : about(axis_angle / angle, angle);
}

Vec3 log_rotation(const Quat& rotation) {
  const Eigen::AngleAxisd axis_angle(rotation);
  return axis_angle.angle() * axis_angle.axis();
}

Vec3 zxy_angles(const Quat& rotation, const Vec3& previous) {
  const Mat3 m = rotation.toRotationMatrix();
  const double cos_x = std::sqrt(square(m(0, 1)) + square(m(1, 1)));
  const double x = std::atan2(m(2, 1), cos_x);
  if (cos_x < 1e-7) {
    // Gimbal lock fixes only a sum of z and y, so y stays where it was.
    const double z = std::atan2(m(1, 0), m(0, 0)) - std::copysign(1.0, x) * previous[2];
    return unwrap({z, x, previous[2]}, previous);
  }
  const double z = std::atan2(-m(0, 1), m(1, 1));
  const double y = std::atan2(-m(2, 0), m(2, 2));
  const Vec3 one = unwrap({z, x, y}, previous);
  const Vec3 other = unwrap({z + kPi, kPi - x, y + kPi}, previous);
  return (one - previous).squaredNorm() <= (other - previous).squaredNorm() ? one : other;
}

Rigid3 fit_rigid(std::span<const Vec3> from, std::span<const Vec3> to) {
  if (from.empty()) return {};
  Vec3 from_centre = Vec3::Zero();
  Vec3 to_centre = Vec3::Zero();
  for (std::size_t i = 0; i < from.size(); ++i) {
    from_centre += from[i] / static_cast<double>(from.size());
    to_centre += to[i] / static_cast<double>(from.size());
  }
  Mat3 covariance = Mat3::Zero();
  for (std::size_t i = 0; i < from.size(); ++i) {
    covariance += (to[i] - to_centre) * (from[i] - from_centre).transpose();
  }
  const Eigen::JacobiSVD<Mat3> svd(covariance, Eigen::ComputeFullU | Eigen::ComputeFullV);
  Mat3 u = svd.matrixU();
  if (u.determinant() * svd.matrixV().determinant() < 0) u.col(2) *= -1;
  const Quat rotation = Quat(Mat3(u * svd.matrixV().transpose())).normalized();
  return {rotation, to_centre - rotation * from_centre};
}

}  // namespace sinew::inline core
