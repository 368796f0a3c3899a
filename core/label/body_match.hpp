#pragma once

#include <span>

#include "core/label/labels.hpp"
#include "core/solve/marker_ik.hpp"

namespace sinew {

// One way to see the actor in a frame's points.
struct BodyMatch {
  Labels labels;
  Pose pose;
  // Where the pose puts each marker, labelled or not.
  std::vector<Vec3> modelled;
  // Per marker: how far it is from its point, or that it has none, as a negative log likelihood.
  std::vector<double> costs;
  // How unusual its wrists and ankles are. A hand's markers fit nearly as well turned over.
  double pose_cost = 0;

  double cost() const;
  std::size_t named() const;
};

// The cost of a marker that is this far from where the pose puts it, and of one with no point.
double miss_cost(double squared_distance);
inline constexpr double kNoPointCost = 4.4;
// No marker is this far from its place, whatever else speaks for it.
inline constexpr double kFarthestMiss = 0.09;

// Fits poses to labels and labels to poses.
class BodyMatcher {
 public:
  explicit BodyMatcher(const Actor& actor) : ik_(actor), markers_(actor.markers.size()) {}

  const Actor& actor() const { return ik_.actor(); }

  // Each fits the pose to the labels: from close by, from far off, and from no pose at all.
  void follow(std::span<const Vec3> points, BodyMatch& match);
  void reach(std::span<const Vec3> points, BodyMatch& match);
  void find_pose(std::span<const Vec3> points, BodyMatch& match);

  // Gives each marker the point that is where the pose puts it, and fits the pose again.
  void settle(std::span<const Vec3> points, BodyMatch& match);

 private:
  std::span<const Sample> gather(std::span<const Vec3> points, const Labels& labels);
  void score(BodyMatch& match) const;

  MarkerIk ik_;
  std::vector<Sample> markers_;
};

}  // namespace sinew
