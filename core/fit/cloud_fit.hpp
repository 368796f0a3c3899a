#pragma once

#include <span>
#include <vector>

#include "core/body/figure.hpp"
#include "core/solve/tree_solver.hpp"

namespace sinew {

// Poses a figure of one size so that its skin passes through one frame's points, whose names say
// nothing. Costs are negative log likelihoods, comparable between figures and frames.
class CloudFitter {
 public:
  // A point that the body does not yet explain, and how far it is from that body.
  struct OpenPoint {
    Vec3 place;
    double miss;
  };

  CloudFitter(double size, std::vector<Vec3> points);

  // From a pose whose root is about right: lays each limb along the points that are left for it.
  void find_limbs(Pose& pose);

  // Draws the skin to the nearest points, and returns the cost that is left.
  double settle(Pose& pose, int steps, double tolerance_m);

  const Skeleton& figure() const { return tree_.skeleton(); }
  // After settle(): the bone nearest to each point.
  std::vector<JointIndex> bones() const;

 private:
  // A place that nearly every marker set has a marker within `reach` of.
  struct Landmark {
    JointIndex bone;
    Vec3 offset;
    double reach;
    double weight;
  };

  void place_flesh(const Pose& pose);
  std::size_t nearest_flesh(const Vec3& point) const;
  const Vec3& nearest_point(const Vec3& place) const;
  std::vector<OpenPoint> open_points(const std::vector<bool>& placed, const Vec3& root,
                                     double reach) const;
  void find_limb(JointIndex upper, const std::vector<bool>& placed, Pose& pose);
  double pull_all(const Pose& pose, double tolerance_m);

  double size_;
  std::vector<Vec3> points_;
  TreeSolver tree_;
  std::vector<Flesh> flesh_;
  std::vector<Capsule> world_flesh_;
  std::vector<Landmark> landmarks_;
};

// How unusual a pose is for a person at ease, as a negative log likelihood.
double awkwardness(const Pose& pose);

// The cost of a point that misses the skin by this much.
double miss_cost(double miss_m, double tolerance_m);

}  // namespace sinew
