#include "formats/calibration/radial_model.hpp"

#include <Eigen/QR>
#include <algorithm>
#include <cmath>
#include <utility>

namespace sinew::formats {
namespace {

// Curves are followed by the angle of the ray, up to that at which a fisheye's model ends.
constexpr int kRaySteps = 2000;
constexpr double kWidestRay = radians(85);

double ideal_at_step(int step) { return std::tan(kWidestRay * step / kRaySteps); }

double radial_denominator(const Lens& lens, double ideal) {
  const auto& k = lens.distortion;
  const double r2 = square(ideal);
  return lens.fisheye ? 1 : 1 + r2 * (k[5] + r2 * (k[6] + r2 * k[7]));
}

double distorted_radius(const Lens& lens, double ideal) {
  // Tangential terms move opposite points the same way, so they cancel.
  return (lens.to_pixel({ideal, 0}) - lens.to_pixel({-ideal, 0})).x() / (2 * lens.focal.x());
}

// The share of the circle of this distorted radius that is inside the image.
double share_in_image(const Lens& lens, double distorted) {
  constexpr int kDirections = 90;
  int inside = 0;
  for (int i = 0; i < kDirections; ++i) {
    const double angle = 2 * kPi * i / kDirections;
    const Vec2 pixel =
        lens.centre + distorted * lens.focal.cwiseProduct(Vec2(std::cos(angle), std::sin(angle)));
    inside += pixel.minCoeff() >= 0 && pixel.x() <= lens.width && pixel.y() <= lens.height ? 1 : 0;
  }
  return 1.0 * inside / kDirections;
}

// The least value of the denominator, a cubic in the squared radius, from the centre to `reach`.
double least_denominator(const Lens& lens, double reach) {
  const auto& k = lens.distortion;
  const double root = std::sqrt(square(k[6]) - 3 * k[7] * k[5]);
  double least = radial_denominator(lens, reach);
  // Where its slope is zero, in a form that also holds without the cubic term.
  for (const double r2 : {-k[5] / (k[6] + root), -k[5] / (k[6] - root), -2 * k[6] / (3 * k[7])}) {
    if (r2 > 0 && r2 < square(reach))
      least = std::min(least, radial_denominator(lens, std::sqrt(r2)));
  }
  return least;
}

// The lens's curve without the stretches beside its poles. Empty if no pole is inside the image.
std::vector<RadialSample> curve_around_pole(const Lens& lens) {
  // A pole that a fit has left has a zero beside it, and the two cancel at this relative distance.
  constexpr double kDisturbed = 0.05;
  if (least_denominator(lens, ideal_at_step(kRaySteps)) > 0) return {};
  const double corner = corner_radius(lens);
  std::vector<RadialSample> samples{{}};
  bool has_passed_pole = false;
  double last_slope = 1;
  for (int step = 2; step <= kRaySteps && samples.back().distorted < corner; step += 2) {
    const double ideal = ideal_at_step(step);
    if ((radial_denominator(lens, ideal * (1 - kDisturbed)) > 0) !=
        (radial_denominator(lens, ideal * (1 + kDisturbed)) > 0)) {
      continue;
    }
    const double distorted = distorted_radius(lens, ideal);
    const double slope = (distorted - samples.back().distorted) / (ideal - samples.back().ideal);
    // At a pole without such a zero, the curve has left the image and does not go on as before.
    if (!(std::abs(slope / std::exchange(last_slope, slope) - 1) < 0.25)) break;
    has_passed_pole = has_passed_pole || least_denominator(lens, samples.back().ideal) < 0;
    samples.push_back({ideal, distorted});
  }
  return has_passed_pole ? samples : std::vector<RadialSample>();
}

// It has no pole and no fold, and each pixel leads back to its ray.
bool is_smooth_up_to(const Lens& lens, double reach) {
  constexpr double kLeastDenominator = 1e-4;
  constexpr int kSteps = 500;
  if (!(least_denominator(lens, reach) > kLeastDenominator)) return false;
  double last = 0;
  for (int step = 1; step <= kSteps; ++step) {
    const Vec2 ideal(reach * step / kSteps, 0);
    const double distorted = distorted_radius(lens, ideal.x());
    if (!(distorted > std::exchange(last, distorted))) return false;
    if (!((lens.to_ideal(lens.to_pixel(ideal)) - ideal).norm() < 1e-6)) return false;
  }
  return curve_around_pole(lens).empty();
}

Eigen::VectorXd radial_errors_px(const std::vector<RadialSample>& samples, const Lens& lens) {
  Eigen::VectorXd errors(samples.size());
  for (std::size_t i = 0; i < samples.size(); ++i)
    errors[i] = std::abs(distorted_radius(lens, samples[i].ideal) - samples[i].distorted);
  return errors * lens.focal.maxCoeff();
}

struct RadialForm {
  // How many terms there are above and below the line.
  int above = 0;
  int below = 0;
  // Holds the terms towards zero. With more of them than the curve needs, that keeps a pole and a
  // zero from forming a pair.
  double damping = 0;
};

// The simplest first.
constexpr auto kRadialForms = std::to_array<RadialForm>(
    {{3, 0}, {3, 1}, {2, 2}, {3, 2}, {2, 3}, {3, 3}, {3, 3, 1e-6}, {3, 3, 1e-5}, {3, 3, 1e-4}});

// Least squares. Multiplied out, the problem is linear.
// Each round weights the samples by the last denominator, so that the residuals are true distances
// (Sanathanan and Koerner), and by their errors, which evens those out (Lawson).
template <class Visit>
void try_radial_terms(const std::vector<RadialSample>& samples, const Eigen::VectorXd& importance,
                      const RadialForm& form, Lens lens, const Visit& visit) {
  const auto [above, below, damping] = form;
  constexpr int kRounds = 20;
  constexpr std::array<int, 6> kPlaces{0, 1, 4, 5, 6, 7};
  const auto count = std::ssize(samples);
  Eigen::MatrixXd rows(count, above + below);
  Eigen::VectorXd wanted(count);
  for (int i = 0; i < count; ++i) {
    const auto [ideal, distorted] = samples[i];
    for (int n = 0; n < above; ++n) rows(i, n) = ideal * std::pow(ideal, 2 * n + 2);
    for (int n = 0; n < below; ++n) rows(i, above + n) = -distorted * std::pow(ideal, 2 * n + 2);
    wanted[i] = distorted - ideal;
  }
  for (const int place : kPlaces) lens.distortion[place] = 0;
  Eigen::VectorXd emphasis = Eigen::VectorXd::Ones(count);
  Eigen::VectorXd weights = importance;
  Eigen::MatrixXd system(count + rows.cols(), rows.cols());
  system.bottomRows(rows.cols()) = damping * Eigen::MatrixXd::Identity(rows.cols(), rows.cols());
  Eigen::VectorXd targets = Eigen::VectorXd::Zero(system.rows());
  for (int round = 0; round < kRounds; ++round) {
    system.topRows(count) = weights.asDiagonal() * rows;
    targets.head(count) = weights.cwiseProduct(wanted);
    const Eigen::VectorXd terms = system.colPivHouseholderQr().solve(targets);
    if (!terms.allFinite()) return;
    for (int n = 0; n < above + below; ++n)
      lens.distortion[kPlaces[n < above ? n : 3 + n - above]] = terms[n];
    visit(lens);
    const Eigen::VectorXd errors = radial_errors_px(samples, lens).cwiseProduct(importance);
    emphasis = emphasis.cwiseProduct((errors / errors.maxCoeff()).cwiseMax(0.01).cwiseSqrt());
    emphasis /= emphasis.maxCoeff();
    for (int i = 0; i < count; ++i) {
      weights[i] = importance[i] * std::sqrt(emphasis[i]) /
                   std::abs(radial_denominator(lens, samples[i].ideal));
    }
    weights /= weights.maxCoeff();
  }
}

}  // namespace

double corner_radius(const Lens& lens) {
  const Vec2 farthest = lens.centre.cwiseMax(Vec2(lens.width, lens.height) - lens.centre);
  return farthest.cwiseQuotient(lens.focal).norm();
}

double fit_radial_terms(const std::vector<RadialSample>& samples, Lens& lens) {
  // More programs read a lens without a denominator, so that is kept if it is close enough.
  constexpr double kCloseEnoughPx = 0.02;
  if (samples.empty()) return INFINITY;
  // Some curves bend too sharply at the end for any terms. The error is then better left to the
  // tips of the corners than spread over the image, so the mean counts far more than the worst.
  constexpr double kWeightOfMean = 10;
  Eigen::VectorXd shares(samples.size());
  Eigen::VectorXd areas(samples.size());
  for (std::size_t i = 0; i < samples.size(); ++i) {
    shares[i] = share_in_image(lens, samples[i].distorted);
    areas[i] = shares[i] * samples[i].distorted + 1e-9;
  }
  double least_cost = INFINITY;
  double worst_px = INFINITY;
  const auto keep_if_best = [&](const Lens& fitted) {
    const Eigen::VectorXd errors = radial_errors_px(samples, fitted);
    const double cost = errors.maxCoeff() + kWeightOfMean * errors.dot(areas) / areas.sum();
    if (!(cost < least_cost) || !is_smooth_up_to(fitted, samples.back().ideal)) return;
    least_cost = cost;
    worst_px = errors.maxCoeff();
    lens = fitted;
  };
  for (const RadialForm& form : kRadialForms) {
    for (const double least_importance : {1.0, 0.1, 0.01}) {
      if (worst_px < kCloseEnoughPx) return worst_px;
      try_radial_terms(samples, shares.cwiseMax(least_importance), form, lens, keep_if_best);
    }
  }
  return worst_px;
}

std::optional<double> remove_radial_pole(Lens& lens) {
  const std::vector<RadialSample> samples = curve_around_pole(lens);
  return samples.empty() ? std::nullopt : std::optional(fit_radial_terms(samples, lens));
}

double share_beyond_fold(const Lens& lens) {
  constexpr int kCells = 64;
  const double corner = corner_radius(lens);
  double reach = 0;
  for (int step = 1;; ++step) {
    if (step > kRaySteps || reach > corner) return 0;
    const double distorted = distorted_radius(lens, ideal_at_step(step));
    if (!(distorted > reach)) break;
    reach = distorted;
  }
  int beyond = 0;
  for (int row = 0; row <= kCells; ++row) {
    for (int column = 0; column <= kCells; ++column) {
      const Vec2 pixel = Vec2(column * (lens.width - 1), row * (lens.height - 1)) / kCells;
      beyond += (pixel - lens.centre).cwiseQuotient(lens.focal).norm() > reach ? 1 : 0;
    }
  }
  return beyond / square(kCells + 1.0);
}

}  // namespace sinew::formats
