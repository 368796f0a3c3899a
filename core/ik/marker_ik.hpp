#pragma once

#include <array>
#include <span>
#include <vector>

#include "core/body/actor.hpp"
#include "core/ik/self_collision.hpp"
#include "core/ik/terms.hpp"
#include "core/ik/worn_marker_term.hpp"

namespace sinew::inline core {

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
  // Of the soft L1 loss on the markers.
  double loss_scale_m = 0.005;
  // A marker that misses by this much more than its neighbours do stops pulling.
  double outlier_m = 0.03;
  bool collide = true;
  // Whether +Y is up, which keeps upright a pelvis that has neither markers nor legs to place it.
  bool has_gravity = false;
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

  // Gives the solver all that refine() minimises, at this pose, and takes no step. The freedoms
  // that the markers leave open are drawn to `guide`.
  TreeSolver& linearise(std::span<const Sample> markers, const Pose& pose, const Pose& guide,
                        const IkOptions& options, std::span<const double> trust);
  // As WornMarkerTerm::rays, for the calls that follow.
  void set_rays(std::span<const Vec3> rays) { markers_.rays = rays; }

  const Actor& actor() const { return actor_; }

  // At the pose last returned: the joints, and the actor's markers whether seen or not.
  const std::vector<Placement>& world() const { return tree_.world(); }
  const std::vector<Vec3>& modelled() const { return markers_.modelled; }
  double weight_of(std::size_t marker) const { return markers_.weight_of(marker); }
  // The trusted share of the markers at or below each joint.
  const std::vector<double>& support() const { return support_; }
  // The few markers nearest to this one on the body.
  std::span<const std::size_t> neighbours(std::size_t marker) const { return neighbours_[marker]; }
  // Whether a ball joint above the marker is at its limit.
  bool is_held_back(std::size_t marker) const;
  bool at_limit(JointIndex joint) const { return tree_.at_limit(joint); }

 private:
  static constexpr std::size_t kNeighbours = 5;

  struct Objective;

  void weigh_joints(std::span<const double> trust, const IkOptions& options);
  double outlier_discount(std::size_t marker, double outlier_m) const;
  IkSummary summarise(int steps);

  Actor actor_;
  TreeSolver tree_;
  SelfCollision collision_;
  WornMarkerTerm markers_;
  std::size_t part_count_;
  // The root is not placed by markers; nor is any of the trunk.
  bool root_floats_ = false;
  bool trunk_floats_ = false;
  // By marker.
  std::vector<std::size_t> parts_;
  std::vector<std::vector<std::size_t>> neighbours_;
  // By joint.
  std::vector<double> markers_below_, support_, stiffness_, damping_;
  std::vector<double> scratch_;
  std::vector<Quat> start_;
};

}  // namespace sinew::inline core
