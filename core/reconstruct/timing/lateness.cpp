#include "core/reconstruct/timing/lateness.hpp"

#include <algorithm>
#include <cmath>

namespace sinew::inline core {
namespace {

constexpr std::size_t kPointsWeighed = 28;
// Errors above this are mostly of the calibration, or of wrong matches, and do not average out.
constexpr double kRandomErrorPx = 0.15;

}  // namespace

LatenessEvidence::LatenessEvidence(std::size_t cameras) : sums_(cameras), means_(cameras) {}

void LatenessEvidence::weigh(std::span<FoundPoint* const> points, double noise_px) {
  std::ranges::fill(sums_, Sums{});
  std::ranges::fill(means_, Means{});
  terms_.clear();
  ends_.clear();
  const std::size_t stride = 1 + points.size() / kPointsWeighed;
  for (std::size_t i = ++frames_ % stride; i < points.size(); i += stride) {
    if (!points[i]->velocity) continue;
    const Vec3& velocity = *points[i]->velocity;
    for (const Match::Ray& ray : points[i]->match.rays()) {
      const Vec3& along = ray.observation->ray;
      const Vec3 motion_px = ray.px_per_m * (velocity - along.dot(velocity) * along);
      const double weight =
          1 / (square(ray.noise_px(noise_px)) + ray.residual_px.squaredNorm() / 9);
      terms_.push_back({&ray, weight, motion_px});
      sums_[ray.camera].rays += 1;
      sums_[ray.camera].weight += weight;
      means_[ray.camera].motion_px += weight * motion_px;
      means_[ray.camera].residual_px += weight * ray.residual_px;
    }
    ends_.push_back(terms_.size());
  }
  // An error of pose is about as large as one ray's, so a little of the mean still counts. That is
  // all there is of a wand that hardly turns.
  for (std::size_t camera = 0; camera < sums_.size(); ++camera) {
    if (sums_[camera].rays == 0) continue;
    const double removed = (1 - 1 / std::sqrt(sums_[camera].rays + 1)) / sums_[camera].weight;
    means_[camera].motion_px *= removed;
    means_[camera].residual_px *= removed;
  }
  for (auto& [ray, weight, motion_px] : terms_) {
    motion_px -= means_[ray->camera].motion_px;
    const Vec3 residual_px = ray->residual_px - means_[ray->camera].residual_px;
    Sums& sums = sums_[ray->camera];
    sums.motion_squared += weight * motion_px.squaredNorm();
    sums.residual_squared += weight * residual_px.squaredNorm();
    sums.product += weight * motion_px.dot(residual_px);
  }
}

void LatenessEvidence::add_to(double noise_px, Eigen::MatrixXd& normal, Eigen::VectorXd& gradient) {
  const double share = 1 / (2 + square(noise_px / kRandomErrorPx));
  std::size_t first = 0;
  for (const std::size_t end : ends_) {
    const std::span<const Term> terms = std::span(terms_).subspan(first, end - first);
    first = end;
    Mat3 stiffness = Mat3::Zero();
    Vec3 unrest = Vec3::Zero();
    drags_.clear();
    for (const auto& [ray, weight, motion_px] : terms) {
      const Vec3& along = ray->observation->ray;
      const Vec3 across = motion_px - along.dot(motion_px) * along;
      const Vec3 residual_px = ray->residual_px - means_[ray->camera].residual_px;
      stiffness += weight * square(ray->px_per_m) * (Mat3::Identity() - along * along.transpose());
      unrest += weight * ray->px_per_m * (residual_px - along.dot(residual_px) * along);
      drags_.emplace_back(weight * ray->px_per_m * across);
      normal(ray->camera, ray->camera) += share * weight * across.squaredNorm();
      gradient[ray->camera] += share * weight * across.dot(residual_px);
    }
    const Mat3 give = share * stiffness.inverse();
    for (std::size_t i = 0; i < terms.size(); ++i) {
      const Vec3 shift = give * drags_[i];
      gradient[terms[i].ray->camera] -= shift.dot(unrest);
      for (std::size_t j = i; j < terms.size(); ++j) {
        normal(terms[j].ray->camera, terms[i].ray->camera) -= shift.dot(drags_[j]);
      }
    }
  }
}

}  // namespace sinew::inline core
