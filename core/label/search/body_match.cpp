#include "core/label/search/body_match.hpp"

namespace sinew::inline core {
namespace {

// How much likelier a point is the marker than a ghost, as a log, when it is right at the marker's
// place and residuals have this scale. Wider ones leave more room for ghosts.
constexpr double kExactEvidence = 9;
constexpr double kEvidenceScale = 0.012;
constexpr double kLeastEvidence = 4;
constexpr double kPoseFreedoms = 42;

}  // namespace

ResidualCost::ResidualCost(double scale_m)
    : scale_m_(scale_m),
      per_scale_(1 / square(scale_m)),
      hidden_(std::max(kLeastEvidence, kExactEvidence - 3 * std::log(scale_m / kEvidenceScale))),
      gate_m_(scale_m * std::sqrt(std::exp(hidden_ / 3) - 1)) {}

double BodyMatch::mean_residual_m(std::span<const Vec3> points) const {
  double sum = 0;
  for (std::size_t m = 0; m < labels.size(); ++m) {
    if (labels[m] != kNoPoint) sum += (points[labels[m]] - modelled[m]).norm();
  }
  return sum / std::max(1.0, static_cast<double>(count_named(labels)));
}

double BodyMatch::misfit_m(std::span<const Vec3> points) const {
  const auto measures = 3 * static_cast<double>(count_named(labels));
  return mean_residual_m(points) / std::sqrt(std::max(0.03, 1 - kPoseFreedoms / (measures + 1)));
}

double BodyMatch::strain(const MarkerList& markers) const {
  double highest = 0;
  for (const std::size_t m : markers) {
    if (labels[m] != kNoPoint) highest = std::max(highest, costs[m]);
  }
  return highest;
}

}  // namespace sinew::inline core
