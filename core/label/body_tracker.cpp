#include "core/label/body_tracker.hpp"

#include <algorithm>
#include <cmath>

#include "core/math/assignment.hpp"

namespace sinew {
namespace {

// A marker is expected within a spread of where its velocity points: noise, plus what an
// acceleration in m/s^2 adds, plus a share of its step, plus its recent surprises.
constexpr double kNoiseSpread = 0.004;
constexpr double kUsualAcceleration = 25;
constexpr double kSpreadPerStep = 0.12;
// More for a marker that was hidden, and a speed in m/s for one whose velocity is not yet known.
constexpr double kHiddenSpread = 0.008;
constexpr double kUnknownSpeed = 2;
// The cost of a point that is three spreads away, and so no longer continues the path.
constexpr double kBrokenPathCost = 4.5;
// How much of what a path speaks for a point counts against the pose's word.
constexpr double kPathWeight = 0.8;
constexpr double kLargestSkinShift = 0.03;
// How soon a skin shift follows a marker that is seen, and fades for one that is not.
constexpr double kSkinFollowSeconds = 0.05;
constexpr double kSkinFadeSeconds = 0.5;

}  // namespace

BodyTracker::BodyTracker(const Actor& actor, double rate)
    : matcher_(actor), rate_(rate), tracks_(actor.markers.size()) {}

void BodyTracker::start(std::span<const Vec3> points, const BodyMatch& match) {
  for (std::size_t m = 0; m < tracks_.size(); ++m) {
    tracks_[m] = {.position = match.labels[m] ? points[*match.labels[m]] : match.modelled[m]};
  }
  last_ = match;
  has_velocity_ = false;
}

BodyMatch BodyTracker::follow(std::span<const Vec3> points, double frames) {
  BodyMatch match{.labels = label_by_motion(points, frames), .pose = last_.pose};
  Vec3 drift = Vec3::Zero();
  for (const Track& track : tracks_) drift += track.velocity;
  match.pose.root_position += drift * frames / static_cast<double>(tracks_.size());
  matcher_.follow(points, match);
  Labels labels = label_by_pose(points, match);
  if (labels != match.labels) {
    match.labels = std::move(labels);
    matcher_.follow(points, match);
  }
  return match;
}

Labels BodyTracker::label_by_motion(std::span<const Vec3> points, double frames) {
  const double seconds = frames / rate_;
  const double least_spread = kNoiseSpread + kUsualAcceleration * square(seconds) +
                              (has_velocity_ ? 0 : kUnknownSpeed * seconds);
  motion_costs_.resize(static_cast<Eigen::Index>(tracks_.size()),
                       static_cast<Eigen::Index>(points.size()));
  for (Eigen::Index m = 0; m < motion_costs_.rows(); ++m) {
    const Track& track = tracks_[m];
    const Vec3 step = frames * track.velocity;
    const bool seen = last_.labels[m].has_value();
    const double spread =
        least_spread + kSpreadPerStep * step.norm() + track.surprise_m + (seen ? 0 : kHiddenSpread);
    for (Eigen::Index p = 0; p < motion_costs_.cols(); ++p) {
      // A marker that was hidden has less claim to a point than one that was there.
      motion_costs_(m, p) =
          (points[p] - track.position - step).squaredNorm() / (2 * square(spread)) +
          (seen ? 0 : kBrokenPathCost / 2);
    }
  }
  return assign(motion_costs_, kBrokenPathCost);
}

Labels BodyTracker::label_by_pose(std::span<const Vec3> points, const BodyMatch& match) const {
  Eigen::MatrixXd costs(motion_costs_.rows(), motion_costs_.cols());
  for (Eigen::Index m = 0; m < costs.rows(); ++m) {
    for (Eigen::Index p = 0; p < costs.cols(); ++p) {
      const Vec3 miss = points[p] - match.modelled[m];
      costs(m, p) = 2 * kNoPointCost;
      if (miss.squaredNorm() > square(kFarthestMiss)) continue;
      const double path =
          last_.labels[m] ? std::max(0.0, kBrokenPathCost - motion_costs_(m, p)) : 0;
      costs(m, p) = miss_cost((miss - tracks_[m].skin_shift).squaredNorm()) - kPathWeight * path;
    }
  }
  return assign(costs, kNoPointCost);
}

void BodyTracker::accept(std::span<const Vec3> points, const BodyMatch& match, double frames) {
  const double seconds = frames / rate_;
  for (std::size_t m = 0; m < tracks_.size(); ++m) {
    Track& track = tracks_[m];
    const auto& label = match.labels[m];
    const Vec3 position = label ? points[*label] : Vec3(match.modelled[m] + track.skin_shift);
    const bool seen_twice = label && last_.labels[m];
    const Vec3 velocity =
        (seen_twice ? position - track.position : match.modelled[m] - last_.modelled[m]) / frames;
    const double surprise = has_velocity_ ? (velocity - track.velocity).norm() : 0;
    track.surprise_m = std::max(surprise / 2, track.surprise_m / 2);
    track.position = position;
    track.velocity = velocity;
    const Vec3 shift = label ? Vec3(position - match.modelled[m]) : Vec3::Zero();
    track.skin_shift += (shift - track.skin_shift) *
                        std::min(1.0, seconds / (label ? kSkinFollowSeconds : kSkinFadeSeconds));
    track.skin_shift *= kLargestSkinShift / std::max(kLargestSkinShift, track.skin_shift.norm());
  }
  last_ = match;
  has_velocity_ = true;
}

}  // namespace sinew
