#include <fmt/core.h>

#include <Eigen/Eigenvalues>
#include <algorithm>

#include "calibration/floor/floor.hpp"
#include "core/math/random.hpp"
#include "core/math/statistics.hpp"

namespace sinew::calibration {
namespace {

// The markers of one foot are at several heights, and a fit should take only the lowest few.
constexpr double kLayerM = 0.012;
constexpr std::size_t kLeastFootprints = 12;

using FloorPlane = Eigen::Hyperplane<double, 3>;

// The plane with the most places on it, few under it, and the cameras above it.
std::optional<FloorPlane> lowest_layer(std::span<const Vec3> places, const Vec3& cameras) {
  Random random(1);
  std::optional<FloorPlane> best;
  double most = 0;
  for (int trial = 0; trial < 4000; ++trial) {
    const Vec3& origin = places[random.below(places.size())];
    const Vec3 side = places[random.below(places.size())] - origin;
    const Vec3 normal = side.cross(places[random.below(places.size())] - origin);
    if (normal.norm() < 0.01) continue;
    const FloorPlane plane(normal.normalized() * (normal.dot(cameras - origin) < 0 ? -1 : 1),
                           origin);
    if (plane.signedDistance(cameras) < 0.2) continue;
    double score = 0;
    for (const Vec3& place : places) {
      const double height = plane.signedDistance(place);
      score += height < -kLayerM ? -3 : std::max(0.0, 1 - square(height / kLayerM));
    }
    if (score <= most) continue;
    most = score;
    best = plane;
  }
  return best;
}

}  // namespace

FloorFit floor_from_walk(const Rig& rig, std::span<const RestingPlace> rested, double height_m) {
  FloorFit fit;
  std::vector<Vec3> places;
  for (const auto& [point, share] : rested) {
    // What never moves is not on a foot.
    if (share < 0.8) places.push_back(point);
  }
  Vec3 cameras = Vec3::Zero();
  for (const Camera& camera : rig.cameras) cameras += camera.position() / rig.cameras.size();
  std::optional<FloorPlane> plane;
  if (places.size() >= kLeastFootprints) plane = lowest_layer(places, cameras);

  // Variances across the plane, then along its narrow and its wide direction.
  Vec3 spreads = Vec3::Zero();
  for (int pass = 0; pass < 5 && plane; ++pass) {
    fit.points = places;
    std::erase_if(fit.points, [&](const Vec3& at) { return plane->absDistance(at) > kLayerM; });
    const Vec3 middle = mean_point(fit.points);
    Mat3 scatter = Mat3::Zero();
    for (const Vec3& at : fit.points) scatter += (at - middle) * (at - middle).transpose();
    const auto axes = Eigen::SelfAdjointEigenSolver<Mat3>().computeDirect(scatter);
    const Vec3 normal = axes.eigenvectors().col(0);
    plane = FloorPlane(normal.dot(plane->normal()) < 0 ? -normal : normal, middle);
    spreads = axes.eigenvalues().cwiseAbs() / fit.points.size();
  }
  if (fit.points.size() < kLeastFootprints || !(std::sqrt(spreads[1]) > 0.2)) {
    fit.verdict.refusals.push_back(
        {"under_determined", "",
         fmt::format(
             "markers rested at {} places on the floor, which are too few or too nearly in a "
             "line to fix its tilt; walk a wide loop with markers on the feet",
             fit.points.size())});
    return fit;
  }
  // The markers of one step err together.
  fit.tilt_uncertainty_rad = std::sqrt(spreads[0] / spreads[1] / (fit.points.size() / 3.0));
  if (fit.tilt_uncertainty_rad > radians(0.3)) {
    fit.verdict.warnings.push_back(
        {"under_determined", "",
         fmt::format(
             "the floor's tilt is sure only to {:.1f} degrees; walk a wider loop for longer",
             degrees(fit.tilt_uncertainty_rad))});
  }
  std::vector<double> heights;
  for (const Vec3& at : fit.points) heights.push_back(plane->signedDistance(at));
  const double level = quantile(std::move(heights), 0.25) - height_m;
  fit.floor_from_rig =
      floor_frame(mean_point(fit.points) + level * plane->normal(), plane->normal(),
                  world_from_file(up_axis_of(rig)).conjugate() * Vec3::UnitZ());
  return fit;
}

}  // namespace sinew::calibration
