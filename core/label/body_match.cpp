#include "core/label/body_match.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/math/assignment.hpp"
#include "core/math/rotation.hpp"

namespace sinew {
namespace {

constexpr double kUsualMiss = 0.018;
// Of a wrist or ankle from rest, in radians.
constexpr double kUsualTurn = 1.1;

constexpr IkOptions kFollowing{
    .max_steps = 4, .small_step = 0.08, .knee_m = 0.012, .collide = false};
constexpr IkOptions kReaching{.max_steps = 5,
                              .small_step = 0.08,
                              .damping = 3e-4,
                              .knee_m = 0.05,
                              .outlier_m = 0.3,
                              .collide = false};

}  // namespace

double BodyMatch::cost() const { return std::accumulate(costs.begin(), costs.end(), pose_cost); }

std::size_t BodyMatch::named() const {
  return labels.size() -
         static_cast<std::size_t>(std::count(labels.begin(), labels.end(), std::nullopt));
}

double miss_cost(double squared_distance) {
  return 3 * std::log1p(squared_distance / square(kUsualMiss));
}

void BodyMatcher::follow(std::span<const Vec3> points, BodyMatch& match) {
  ik_.refine(gather(points, match.labels), match.pose, kFollowing);
  score(match);
}

void BodyMatcher::reach(std::span<const Vec3> points, BodyMatch& match) {
  ik_.refine(gather(points, match.labels), match.pose, kReaching);
  follow(points, match);
}

void BodyMatcher::find_pose(std::span<const Vec3> points, BodyMatch& match) {
  ik_.solve_cold(gather(points, match.labels), match.pose, kFollowing);
  score(match);
}

void BodyMatcher::settle(std::span<const Vec3> points, BodyMatch& match) {
  Eigen::MatrixXd costs(markers_.size(), points.size());
  for (Eigen::Index p = 0; p < costs.cols(); ++p) {
    for (Eigen::Index m = 0; m < costs.rows(); ++m) {
      const double miss = (points[p] - match.modelled[m]).squaredNorm();
      costs(m, p) = miss < square(kFarthestMiss) ? miss_cost(miss) : 2 * kNoPointCost;
    }
  }
  Labels labels = assign(costs, kNoPointCost);
  if (labels == match.labels) return;
  match.labels = std::move(labels);
  follow(points, match);
}

std::span<const Sample> BodyMatcher::gather(std::span<const Vec3> points, const Labels& labels) {
  for (std::size_t m = 0; m < labels.size(); ++m) {
    markers_[m] = labels[m] ? Sample(points[*labels[m]]) : std::nullopt;
  }
  return markers_;
}

void BodyMatcher::score(BodyMatch& match) const {
  match.modelled = ik_.modelled();
  match.costs.resize(markers_.size());
  for (std::size_t m = 0; m < markers_.size(); ++m) {
    match.costs[m] =
        markers_[m] ? miss_cost((*markers_[m] - match.modelled[m]).squaredNorm()) : kNoPointCost;
  }
  const Skeleton& skeleton = actor().skeleton;
  match.pose_cost = 0;
  for (JointIndex j = 1; j < skeleton.size(); ++j) {
    if (skeleton[skeleton[j].parent].kind != JointKind::kHinge || ik_.support()[j] == 0) continue;
    match.pose_cost +=
        log_rotation(match.pose.rotations[j]).squaredNorm() / (2 * square(kUsualTurn));
  }
}

}  // namespace sinew
