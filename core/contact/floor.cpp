#include "core/contact/floor.hpp"

#include <Eigen/Cholesky>
#include <algorithm>
#include <vector>

#include "core/math/statistics.hpp"

namespace sinew::inline core {
namespace {

constexpr double kLeastFloorTilt = radians(1.5);
// Stairs are steeper.
constexpr double kMostFloorTilt = radians(14);
// In metres: the least rise across the floor that is believed, and how far from it a rest may be.
constexpr double kLeastFloorRise = 0.04;
constexpr double kFloorRoughness = 0.012;
// Across a path that is narrower than this, the floor is taken to be level.
constexpr double kNarrowPath = 0.08;

}  // namespace

Rigid3 TiltedFloor::level_from_tilted() const {
  const Quat rotation = Quat::FromTwoVectors(normal, Vec3::UnitY());
  return {rotation, centre - rotation * centre};
}

std::optional<TiltedFloor> find_tilted_floor(std::span<const Vec3> rests) {
  if (rests.size() < 3) return std::nullopt;
  TiltedFloor floor;
  Vec2 slope = Vec2::Zero();
  std::vector<double> weights(rests.size(), 1);
  std::vector<double> residuals(rests.size());
  std::vector<double> rises(rests.size());
  for (int round = 0; round < 8; ++round) {
    const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
    floor.centre.setZero();
    for (std::size_t i = 0; i < rests.size(); ++i) floor.centre += weights[i] / total * rests[i];
    const auto across = [&](std::size_t i) {
      return Vec2(rests[i].x() - floor.centre.x(), rests[i].z() - floor.centre.z());
    };
    Eigen::Matrix2d spread = square(kNarrowPath) * Eigen::Matrix2d::Identity();
    Vec2 pull = Vec2::Zero();
    for (std::size_t i = 0; i < rests.size(); ++i) {
      spread += weights[i] / total * across(i) * across(i).transpose();
      pull += weights[i] / total * across(i) * (rests[i].y() - floor.centre.y());
    }
    slope = spread.inverse() * pull;
    for (std::size_t i = 0; i < rests.size(); ++i) {
      rises[i] = slope.dot(across(i));
      residuals[i] = std::abs(rests[i].y() - floor.centre.y() - rises[i]);
      weights[i] = 1 / (1 + square(residuals[i] / kFloorRoughness));
    }
  }
  floor.normal = Vec3(-slope.x(), 1, -slope.y()).normalized();
  const double rise = quantile(rises, 0.98) - quantile(rises, 0.02);
  // A plane goes through any two levels, but has rests between them too.
  const double halfway = quantile(rises, 0.02) + rise / 2;
  const bool is_gradual =
      std::ranges::any_of(rises, [&](double own) { return std::abs(own - halfway) < rise / 4; });
  if (floor.tilt() < kLeastFloorTilt || floor.tilt() > kMostFloorTilt || rise < kLeastFloorRise ||
      quantile(residuals, 0.7) > std::min(kFloorRoughness, rise / 6) || !is_gradual)
    return std::nullopt;
  return floor;
}

}  // namespace sinew::inline core
