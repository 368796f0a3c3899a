#include "core/label/marker_history.hpp"

namespace sinew::inline core {
namespace {

// How soon the skin shift follows a marker that is seen, and fades for one that is not.
constexpr double kSkinFollowSeconds = 0.03;
constexpr double kSkinFadeSeconds = 0.7;
// Trust grows in this time while a marker costs less than this, and shrinks while it costs more.
constexpr double kTrustSeconds = 0.15;
constexpr double kTrustedCost = 4;
constexpr double kRepayment = 8;
constexpr double kLeastHold = 0.3;
constexpr double kTrustedHold = 1.5;
constexpr double kBesideCost = 3;
constexpr double kLitterCost = 4;
// A marker has moved when it is this far from where it was.
constexpr double kMovedDistance = 0.15;
// A hidden marker strays from its place at about this speed in m/s, within these bounds.
constexpr double kRoamSpeed = 0.5;
constexpr double kLeastRoam = 0.03;
constexpr double kMostRoam = 0.3;
constexpr double kOpenFreedoms = 1.3;
constexpr double kRoamCost = 3.5;
constexpr double kExpectedSigma = 0.05;
constexpr double kSettledDebt = 1;

}  // namespace

void MarkerHistory::arrive(double debt) {
  trust_ = 0;
  debt_ = debt;
}

void MarkerHistory::see(const Sighting& sighting, double seconds) {
  skin_ += (sighting.residual - skin_) * std::min(1.0, seconds / kSkinFollowSeconds);
  const double fit = std::max(-0.3, 1 - sighting.cost / kTrustedCost);
  if (sighting.witnessed) debt_ = std::max(0.0, debt_ - std::max(0.0, fit) * kRepayment * seconds);
  trust_ = std::clamp(trust_ + fit * seconds / kTrustSeconds, 0.0, 1 / (1 + debt_));
  hidden_s_ = 0;
  away_s_ += seconds;
  if (!home_) {
    home_ = sighting.on_base;
    away_s_ = kMostRoam / kRoamSpeed;
  }
  if (debt_ > kSettledDebt || fit < 0) return;
  home_ = sighting.on_base;
  away_s_ = 0;
}

void MarkerHistory::residual(double seconds) {
  skin_ *= std::max(0.0, 1 - seconds / kSkinFadeSeconds);
  hidden_s_ += seconds;
  away_s_ += seconds;
}

void MarkerHistory::move(const Vec3& place, double seconds) {
  const bool first = still_s_ == 0;
  still_s_ += seconds;
  if (!first && (place - rest_).squaredNorm() < square(kMovedDistance)) return;
  has_moved_ = !first;
  rest_ = place;
  still_s_ = seconds;
}

double MarkerHistory::hold() const { return kLeastHold + kTrustedHold * trust_; }

double MarkerHistory::objection(const PointTracks::Track& track, double seconds) const {
  const bool beside = track.age_s > hidden_s_ + seconds / 2;
  const bool litter = has_moved_ && track.still_s > still_s_ + 0.2;
  return (beside ? kBesideCost * trust_ : 0) + (litter ? kLitterCost : 0);
}

double MarkerHistory::roam_m() const {
  return home_ ? std::min(kMostRoam, kLeastRoam + kRoamSpeed * away_s_) : kMostRoam;
}

double MarkerHistory::surprise(const Vec3& on_base, std::optional<double> squared_residual,
                               const ResidualCost& cost) const {
  const double roam = roam_m();
  double squared = home_ ? (on_base - *home_).squaredNorm() : square(kMostRoam);
  if (squared_residual) squared = std::min(squared, *squared_residual + square(kExpectedSigma));
  const double open = kOpenFreedoms * std::log1p(roam / cost.scale_m()) +
                      kRoamCost * std::log1p(squared / square(roam));
  return squared_residual ? std::min(open, cost(*squared_residual)) : open;
}

}  // namespace sinew::inline core
