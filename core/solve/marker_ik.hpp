#pragma once

#include <array>
#include <span>
#include <vector>

#include "core/body/actor.hpp"
#include "core/solve/self_collision.hpp"
#include "core/solve/tree_solver.hpp"

namespace sinew {

struct IkOptions {
  int max_steps = 8;
  // No further step follows one that turned every joint by less than this, in radians. What is
  // left is of second order: about 0.3 mm at the end of a limb.
  double small_step = 0.045;
  // Holds each joint near where it started, in square metres. It decides the freedoms that the
  // markers leave open; much more, and fast limbs lag.
  double damping = 2e-5;
  // Scales each joint's own pull toward rest.
  double stiffness = 1;
  // Beyond this distance a marker pulls no harder, as skin movement has long tails.
  double knee_m = 0.005;
  // A marker that misses by this much more than its neighbours do stops pulling.
  double outlier_m = 0.03;
  bool collide = true;
};

struct IkSummary {
  int steps = 0;
  std::size_t seen = 0;
  // Over the markers seen, each counted up to 8 cm.
  double mean_residual_m = 0;
  // The median residual of the limb or trunk that fits worst. It is large in a false minimum.
  double worst_part_m = 0;
};

// Finds the pose that puts an actor's markers where they were seen in one frame.
class MarkerIk {
 public:
  explicit MarkerIk(Actor actor);

  // Improves `pose`, which should be within about a radian of the answer at each joint. `trust`,
  // if given, scales each marker's weight. Does not allocate.
  IkSummary refine(std::span<const Sample> markers, Pose& pose, const IkOptions& options = {},
                   std::span<const double> trust = {});

  // Needs no guess, and finds a body in any orientation. It costs about 200 refinements.
  IkSummary solve_cold(std::span<const Sample> markers, Pose& pose, const IkOptions& options = {});

  const Actor& actor() const { return actor_; }

  // At the pose last returned: the joints, and the actor's markers whether seen or not.
  const std::vector<Placement>& world() const { return tree_.world(); }
  const std::vector<Vec3>& modelled() const { return modelled_; }
  // In the last step: each marker's weight, and the trusted share of those at or below each joint.
  const std::vector<double>& weights() const { return weights_; }
  const std::vector<double>& support() const { return support_; }
  // The few markers nearest to this one on the body.
  std::span<const std::size_t> neighbours(std::size_t marker) const { return neighbours_[marker]; }
  bool at_limit(JointIndex joint) const { return tree_.at_limit(joint); }

 private:
  static constexpr std::size_t kNeighbours = 5;
  // The four limbs and the head each hang from one joint; the trunk is the rest.
  static constexpr std::size_t kTrunk = 5;
  using PartCosts = std::array<double, kTrunk + 1>;

  void measure(std::span<const Sample> markers, const Pose& pose);
  void find_support(std::span<const Sample> markers, std::span<const double> trust);
  double outlier_discount(std::size_t marker, double outlier_m) const;
  IkSummary summarise(int steps);
  Pose place_trunk(std::span<const Sample> markers) const;
  PartCosts part_costs() const;

  Actor actor_;
  TreeSolver tree_;
  SelfCollision collision_;
  std::vector<std::size_t> part_of_joint_;
  std::vector<std::vector<std::size_t>> neighbours_;
  std::vector<double> markers_below_;

  std::vector<Vec3> modelled_;
  // Negative for a marker that is not seen.
  std::vector<double> residuals_;
  std::vector<double> weights_, support_, scratch_;
  std::vector<Quat> start_;
};

}  // namespace sinew
