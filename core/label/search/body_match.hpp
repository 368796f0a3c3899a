#pragma once

#include <cmath>
#include <span>

#include "core/body/skeleton.hpp"
#include "core/label/labels.hpp"

namespace sinew::inline core {

// What speaks against a name, as a negative log of likelihood. Skin has long tails.
class ResidualCost {
 public:
  // A residual of `scale_m` is about as large as a marker's usual worst.
  explicit ResidualCost(double scale_m);

  double scale_m() const { return scale_m_; }
  // Of a marker that is this far from its place.
  double operator()(double squared_residual) const {
    return 3 * std::log(static_cast<float>(1 + squared_residual * per_scale_));
  }
  // Of one with no point, and how far off a point costs as much.
  double hidden() const { return hidden_; }
  double gate_m() const { return gate_m_; }

 private:
  double scale_m_, per_scale_, hidden_, gate_m_;
};

// One way to see an actor in a frame's points.
struct BodyMatch {
  Labels labels;
  Pose pose;
  // Where the pose puts each joint, and each marker whether labelled or not.
  std::vector<Placement> world;
  std::vector<Vec3> modelled;
  // Each marker's ResidualCost.
  std::vector<double> costs;

  // Over the labelled markers.
  double mean_residual_m(std::span<const Vec3> points) const;
  // The same, allowing for how well a pose can fit any few points.
  double misfit_m(std::span<const Vec3> points) const;
  // The highest cost among those of these markers that have a point.
  double strain(const MarkerList& markers) const;
};

}  // namespace sinew::inline core
