#pragma once

#include <span>
#include <vector>

#include "core/reconstruct/point_finder.hpp"

namespace sinew::inline core {

// What one frame's points say of how late each camera exposed, in frames: a camera that is late
// sees a moving marker ahead of where the others do.
//
// A camera that is slightly off its pose misses all its markers alike, so the evidence is in how
// the residuals differ between markers that move differently.
class LatenessEvidence {
 public:
  // Weighted sums over a camera's rays, of how the point moves across the ray and how the ray
  // misses it, each less its mean.
  struct Sums {
    double rays = 0;
    double weight = 0;
    double motion_squared = 0;
    double residual_squared = 0;
    double product = 0;
  };

  explicit LatenessEvidence(std::size_t cameras);

  void weigh(std::span<FoundPoint* const> points, double noise_px);
  const Sums& sums(std::size_t camera) const { return sums_[camera]; }
  // Adds the frame's normal equations for all the latenesses, in which the points are free to move.
  // Of the matrix, it fills the lower triangle.
  void add_to(double noise_px, Eigen::MatrixXd& normal, Eigen::VectorXd& gradient);

 private:
  struct Term {
    const Match::Ray* ray = nullptr;
    double weight = 0;
    Vec3 motion_px;
  };
  struct Means {
    Vec3 motion_px = Vec3::Zero();
    Vec3 residual_px = Vec3::Zero();
  };

  std::size_t frames_ = 0;
  std::vector<Sums> sums_;
  std::vector<Means> means_;
  std::vector<Term> terms_;
  // Where each point's terms end.
  std::vector<std::size_t> ends_;
  std::vector<Vec3> drags_;
};

}  // namespace sinew::inline core
