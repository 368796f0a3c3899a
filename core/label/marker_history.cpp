#include "core/label/marker_history.hpp"

namespace sinew {
namespace {

// How soon the skin shift follows a marker that is seen, and fades for one that is not.
constexpr double kSkinFollowSeconds = 0.03;
constexpr double kSkinFadeSeconds = 0.7;
// Trust grows in this time while a marker costs less than this, and shrinks while it costs more.
constexpr double kTrustSeconds = 0.15;
constexpr double kTrustedCost = 4;
constexpr double kRepayment = 6;
constexpr double kLeastHold = 0.3;
constexpr double kTrustedHold = 1.5;
constexpr double kBesideCost = 3;
constexpr double kLitterCost = 4;
// A marker has moved when it is this far from where it was.
constexpr double kMovedDistance = 0.15;
// A hidden marker strays from its place at about this speed in m/s, within these bounds.
constexpr double kRoamSpeed = 0.6;
constexpr double kLeastRoam = 0.03;
constexpr double kMostRoam = 0.3;
constexpr double kOpenFreedoms = 1.3;
constexpr double kRoamCost = 2;

}  // namespace

void MarkerHistory::arrive(double debt) {
  trust_ = 0;
  debt_ = debt;
}

void MarkerHistory::see(const Vec3& miss, double cost, double seconds) {
  skin_ += (miss - skin_) * std::min(1.0, seconds / kSkinFollowSeconds);
  const double fit = std::max(-0.3, 1 - cost / kTrustedCost);
  debt_ = std::max(0.0, debt_ - std::max(0.0, fit) * kRepayment * seconds);
  trust_ = std::clamp(trust_ + fit * seconds / kTrustSeconds, 0.0, 1 / (1 + debt_));
  hidden_s_ = 0;
}

void MarkerHistory::miss(double seconds) {
  skin_ *= std::max(0.0, 1 - seconds / kSkinFadeSeconds);
  hidden_s_ += seconds;
}

void MarkerHistory::move(const Vec3& place, double seconds) {
  const bool first = still_s_ == 0;
  still_s_ += seconds;
  if (!first && (place - rest_).squaredNorm() < square(kMovedDistance)) return;
  has_moved_ = !first;
  rest_ = place;
  still_s_ = seconds;
}

double MarkerHistory::hold() const { return kLeastHold + kTrustedHold * trust_ - debt_; }

double MarkerHistory::objection(const PointTracks::Track& track, double seconds) const {
  const bool beside = track.age_s > hidden_s_ + seconds / 2;
  const bool litter = has_moved_ && track.still_s > still_s_ + 0.2;
  return (beside ? kBesideCost * trust_ : 0) + (litter ? kLitterCost : 0);
}

double MarkerHistory::roam_m() const {
  return std::min(kMostRoam, kLeastRoam + kRoamSpeed * hidden_s_);
}

double MarkerHistory::surprise(double squared_distance, const MissCost& cost) const {
  // A marker whose last point was in doubt may have been anywhere.
  const double roam = std::max(roam_m(), (1 - trust_) * kMostRoam / 2);
  return std::min(cost(squared_distance),
                  kOpenFreedoms * std::log1p(roam / cost.scale_m()) +
                      kRoamCost * std::log1p(squared_distance / square(roam)));
}

}  // namespace sinew
