#include "core/reconstruct/match.hpp"

#include <algorithm>

namespace sinew {
namespace {

// Rays that meet at less than this, or are that near to head on, give no usable depth.
constexpr double kLeastCrossing = radians(4);
// The centroid of merged markers is off by pixels, where others are off by a fraction of one.
constexpr double kMergedWeight = 0.01;

}  // namespace

Match::Match(std::span<View> views, const Vec3& near, double radius_px, double radius_m)
    : position_(near) {
  for (View& view : views) {
    Glimpse* sighting = view.nearest_free(near, radius_px, radius_m);
    if (sighting != nullptr && count_ < kMostRays) rays_[count_++] = {&view, sighting};
  }
}

double Match::error_px(const Ray& ray) const {
  const Vec3 image = ray.view->project(position_);
  return (image.head<2>() / image.z() - ray.sighting->pixel).norm();
}

double Match::worst_error_px() const {
  double worst = 0;
  for (const Ray& ray : rays()) worst = std::max(worst, error_px(ray));
  return worst;
}

// With each depth held at its present value, the reprojection error is linear in the position.
template <class Weight>
bool Match::fit(Weight weight_of) {
  Mat3 normal = Mat3::Zero();
  Vec3 gradient = Vec3::Zero();
  for (const Ray& ray : rays()) {
    const auto& projection = ray.view->projection();
    const Vec2& pixel = ray.sighting->pixel;
    const Vec3 image = ray.view->project(position_);
    const double weight = weight_of(ray) / square(image.z());
    for (int axis = 0; axis < 2; ++axis) {
      const Vec3 slope = (projection.row(axis) - pixel[axis] * projection.row(2)).head<3>();
      normal.noalias() += (weight * slope) * slope.transpose();
      gradient += weight * (image[axis] - pixel[axis] * image.z()) * slope;
    }
  }
  // For two like rays, this ratio is a quarter of the squared sine of their angle.
  const double spread = normal.determinant() / (square(normal.trace() / 2) * normal.trace() / 2);
  if (!(spread > square(kLeastCrossing) / 4)) return false;
  position_ -= normal.inverse() * gradient;
  return true;
}

bool Match::settle(double tolerance_px) {
  while (count_ >= 2 && fit([](const Ray&) { return 1.0; })) {
    if (worst_error_px() <= tolerance_px) return true;
    const auto used = std::span(rays_).first(count_);
    *std::ranges::max_element(used, {}, [&](const Ray& ray) { return error_px(ray); }) =
        used.back();
    count_ -= 1;
  }
  return false;
}

void Match::polish(double noise_px) {
  const auto trust = [](const Ray& ray) {
    return ray.sighting->elongated || ray.sighting->points_on_blob > 1 ? kMergedWeight : 1.0;
  };
  fit(trust);
  if (count_ < 3) return;
  fit([&](const Ray& ray) { return trust(ray) / (1 + square(error_px(ray) / (3 * noise_px))); });
}

std::optional<Vec3> crossing(const Match::Ray& a, const Match::Ray& b) {
  const Vec3& u = a.sighting->ray;
  const Vec3& v = b.sighting->ray;
  const Vec3 baseline = b.view->position() - a.view->position();
  const double cosine = u.dot(v);
  const double sine_squared = 1 - square(cosine);
  if (sine_squared < square(kLeastCrossing)) return std::nullopt;
  const double along_u = (baseline.dot(u) - cosine * baseline.dot(v)) / sine_squared;
  const double along_v = (cosine * baseline.dot(u) - baseline.dot(v)) / sine_squared;
  if (along_u <= 0 || along_v <= 0) return std::nullopt;
  return (a.view->position() + along_u * u + b.view->position() + along_v * v) / 2;
}

}  // namespace sinew
