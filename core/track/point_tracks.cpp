#include "core/track/point_tracks.hpp"

#include <cmath>

namespace sinew::inline core {
namespace {

// A point is expected within a spread of where its velocity points: noise, plus what an
// acceleration in m/s^2 adds, plus a share of its step, plus its recent surprises.
constexpr double kNoiseSpread = 0.004;
constexpr double kUsualAcceleration = 20;
constexpr double kSpreadPerStep = 0.08;
constexpr double kWidestSpread = 0.08;
constexpr double kSpreadsToBreak = 3;
// The sigma of a new point's velocity in m/s: taken from a neighbour, and with none to ask.
constexpr double kBorrowedSpeedSigma = 0.8;
constexpr double kUnknownSpeedSigma = 3;
constexpr double kNeighbourReach = 0.2;
// A link is sure if it misses by less than this, and by less than this share of its rival's
// residual.
constexpr double kSureResidual = 0.02;
constexpr double kSureShare = 0.4;
constexpr double kRestRadius = 0.01;

}  // namespace

void PointTracks::cut() {
  points_.clear();
  tracks_.clear();
}

void PointTracks::advance(std::span<const Vec3> points, double seconds) {
  seconds_ = seconds;
  old_points_.swap(points_);
  old_tracks_.swap(tracks_);
  points_.assign(points.begin(), points.end());
  tracks_.assign(points.size(), {});
  slabs_.fill(points_);
  assignment_.begin(points_.size());
  forecasts_.clear();
  const auto old_count = static_cast<PointIndex>(old_points_.size());
  for (PointIndex previous = 0; previous < old_count; ++previous) forecast(previous);
  successors_ = assignment_.solve();
  bool any_linked = false;
  for (PointIndex previous = 0; previous < old_count; ++previous) {
    if (successors_[previous] == kNoPoint) continue;
    link(previous, successors_[previous]);
    any_linked = true;
  }
  for (PointIndex point = 0; point < static_cast<PointIndex>(points_.size()); ++point) {
    if (tracks_[point].previous != kNoPoint) continue;
    tracks_[point].rest = points_[point];
    tracks_[point].speed_sigma = kUnknownSpeedSigma;
    if (any_linked) guess_velocity(point);
  }
}

void PointTracks::forecast(PointIndex previous) {
  const Track& track = old_tracks_[previous];
  const double least = kNoiseSpread + kUsualAcceleration * square(seconds_);
  const double sigma = seconds_ * (kSpreadPerStep * track.velocity.norm() + track.speed_sigma);
  const double spread = std::min(least + sigma, kWidestSpread);
  const double reach = kSpreadsToBreak * spread;
  Forecast forecast{old_points_[previous] + seconds_ * track.velocity, square(reach), 1};
  // A track that could be anywhere has less claim to a point than one that is expected there.
  const double claim = least / (least + sigma / 2);
  const double per_reach = 1 / square(reach);
  assignment_.add_claimant();
  slabs_.near(forecast.place, reach, [&](PointIndex point, double squared) {
    assignment_.offer(point, claim * (1 - squared * per_reach));
    const bool first = forecast.nearest == square(reach);
    if (!first) forecast.second = std::min(forecast.second, std::max(forecast.nearest, squared));
    forecast.nearest = std::min(forecast.nearest, squared);
  });
  forecasts_.push_back(forecast);
}

void PointTracks::link(PointIndex previous, PointIndex point) {
  const Track& old = old_tracks_[previous];
  const Forecast& forecast = forecasts_[previous];
  const double residual = (points_[point] - forecast.place).norm();
  const bool blind = old.speed_sigma == kUnknownSpeedSigma;
  Track& track = tracks_[point];
  track.previous = previous;
  track.unrivalled = square(residual) < square(kSureShare) * forecast.second;
  track.sure = track.unrivalled && residual < (blind ? kNoiseSpread : kSureResidual);
  track.age_s = old.age_s + seconds_;
  track.velocity = (points_[point] - old_points_[previous]) / seconds_;
  track.speed_sigma = std::max(residual / seconds_, old.speed_sigma) / 2;
  const bool still = (points_[point] - old.rest).squaredNorm() < square(kRestRadius);
  track.rest = still ? old.rest : points_[point];
  track.still_s = still ? old.still_s + seconds_ : 0;
}

void PointTracks::relink(PointIndex previous, PointIndex point) {
  link(previous, point);
  tracks_[point].sure = false;
}

void PointTracks::guess_velocity(PointIndex point) {
  double nearest = square(kNeighbourReach);
  slabs_.near(points_[point], kNeighbourReach, [&](PointIndex other, double squared) {
    if (tracks_[other].previous == kNoPoint || squared >= nearest) return;
    nearest = squared;
    tracks_[point].velocity = tracks_[other].velocity;
    tracks_[point].speed_sigma = kBorrowedSpeedSigma + tracks_[other].speed_sigma;
  });
}

}  // namespace sinew::inline core
