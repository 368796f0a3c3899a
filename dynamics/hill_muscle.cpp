#include "dynamics/hill_muscle.hpp"

#include <algorithm>
#include <cmath>

#include "core/math/types.hpp"

namespace sinew::dynamics {
namespace {

// This far from its best length, as a share of it, a fibre has a twentieth of its force.
constexpr double kFibreWidth = 0.56;
// The curvature of Hill's hyperbola, and the force at the fastest stretch.
constexpr double kHillCurvature = 5;
constexpr double kStretchedForce = 1.5;
// How much more sharply the curve bends in stretching.
constexpr double kStretchSharpness = 7.56;
// At the most force.
constexpr double kTendonStrain = 0.04;

}  // namespace

double HillMuscle::force_length(double fibre_m) const {
  return std::pow(0.05, std::pow(std::abs(fibre_m / best_length_m - 1) / kFibreWidth, 3));
}

double HillMuscle::force_velocity(double fibre_m_s) const {
  const double v = std::clamp(fibre_m_s / (max_speed * best_length_m), -1.0, 1.0);
  if (v < 0) return (1 + v) / (1 - kHillCurvature * v);
  return kStretchedForce -
         (kStretchedForce - 1) * (1 - v) / (1 + kStretchSharpness * kHillCurvature * v);
}

double HillMuscle::passive_force(double fibre_m) const {
  return max_force_n * square(std::max(0.0, fibre_m / best_length_m - 1) / kFibreWidth);
}

double HillMuscle::force(double activation, double fibre_m, double fibre_m_s) const {
  return activation * max_force_n * force_length(fibre_m) * force_velocity(fibre_m_s) +
         passive_force(fibre_m);
}

double HillMuscle::tendon_length(double force_n) const {
  return tendon_slack_m * (1 + kTendonStrain * std::sqrt(std::max(0.0, force_n) / max_force_n));
}

double HillMuscle::activation_for(double force_n, double fibre_m, double fibre_m_s) const {
  const double able = max_force_n * force_length(fibre_m) * force_velocity(fibre_m_s);
  return std::max(0.0, force_n - passive_force(fibre_m)) / std::max(able, 1e-9);
}

}  // namespace sinew::dynamics
