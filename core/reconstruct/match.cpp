#include "core/reconstruct/match.hpp"

#include <algorithm>

#include "core/math/vectorised.hpp"

namespace sinew::inline core {
namespace {

// Rays that meet at less than this, or are that near to head on, give no usable depth.
constexpr double kLeastCrossing = radians(4);

}  // namespace

void Match::gather(std::span<View> views, const Vec3& near, double radius_px, double radius_m) {
  vectorised([&] {
    position_ = near;
    rays_.clear();
    for (std::size_t camera = 0; camera < views.size(); ++camera) {
      View& view = views[camera];
      if (view.left_out) continue;
      const std::optional<View::Image> image = view.image_of(position_);
      if (!image) continue;
      const auto radius = static_cast<float>(radius_px + radius_m * image->px_per_m);
      if (Observation* observation = view.nearest_free(image->pixel, radius)) {
        rays_.push_back({camera, &view, observation});
      }
    }
  });
}

void Match::measure() {
  for (Ray& ray : rays_) {
    const Vec3 outward = position_ - ray.view->position();
    const double distance = outward.dot(ray.observation->ray);
    ray.px_per_m = ray.view->focal_px() / distance;
    ray.residual_px = ray.px_per_m * (distance * ray.observation->ray - outward);
  }
}

// With each distance held at its present value, the residuals are linear in the position.
template <class Weight>
bool Match::fit(Weight weight_of) {
  Vec3 diagonal = Vec3::Zero();
  Vec3 beside = Vec3::Zero();
  Vec3 gradient = Vec3::Zero();
  for (const Ray& ray : rays_) {
    const Vec3& along = ray.observation->ray;
    const double weight = weight_of(ray) * ray.px_per_m;
    const Vec3 scaled = (weight * ray.px_per_m) * along;
    diagonal += scaled.cwiseProduct(along);
    beside += Vec3(scaled.y() * along.z(), scaled.z() * along.x(), scaled.x() * along.y());
    gradient += weight * ray.residual_px;
  }
  const double total = diagonal.sum();
  Mat3 normal;
  normal << total - diagonal.x(), -beside.z(), -beside.y(), -beside.z(), total - diagonal.y(),
      -beside.x(), -beside.y(), -beside.x(), total - diagonal.z();
  // For two like rays, this ratio is a quarter of the squared sine of their angle.
  if (!(normal.determinant() > square(kLeastCrossing) / 4 * square(total) * total)) return false;
  position_ += normal.inverse() * gradient;
  measure();
  return true;
}

bool Match::settle(double tolerance_px) {
  return vectorised([&] {
    const auto weight = [&](const Ray& ray) {
      return 1 / square(tolerance_px + ray.observation->slack_px);
    };
    if (rays_.size() < 2) return false;
    measure();
    while (rays_.size() >= 2 && fit(weight)) {
      auto worst = rays_.begin();
      double most = 0;
      for (auto ray = rays_.begin(); ray != rays_.end(); ++ray) {
        const double squared = weight(*ray) * ray->residual_px.squaredNorm();
        if (squared > most) std::tie(most, worst) = std::pair(squared, ray);
      }
      strain_ = std::sqrt(most);
      if (most <= 1) return true;
      rays_.erase(worst);
    }
    return false;
  });
}

void Match::polish(double noise_px) {
  vectorised([&] {
    const auto trust = [&](const Ray& ray) { return 1 / square(ray.noise_px(noise_px)); };
    const auto is_clean = [&](const Ray& ray) { return ray.noise_px(noise_px) <= noise_px; };
    if (!std::ranges::all_of(rays_, is_clean)) fit(trust);
    if (rays_.size() < 3) return;
    fit([&](const Ray& ray) {
      return 1 / (square(ray.noise_px(noise_px)) + ray.residual_px.squaredNorm() / 9);
    });
  });
}

std::optional<Vec3> crossing(const Vec3& from_a, const Vec3& along_a, const Vec3& from_b,
                             const Vec3& along_b) {
  const Vec3 baseline = from_b - from_a;
  const double cosine = along_a.dot(along_b);
  const double sine_squared = 1 - square(cosine);
  if (sine_squared < square(kLeastCrossing)) return std::nullopt;
  const double out_a = (baseline.dot(along_a) - cosine * baseline.dot(along_b)) / sine_squared;
  const double out_b = (cosine * baseline.dot(along_a) - baseline.dot(along_b)) / sine_squared;
  if (out_a <= 0 || out_b <= 0) return std::nullopt;
  return (from_a + out_a * along_a + from_b + out_b * along_b) / 2;
}

}  // namespace sinew::inline core
