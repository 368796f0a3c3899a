#pragma once

#include <span>
#include <vector>

#include "core/body/actor.hpp"
#include "core/body/skeleton_template.hpp"
#include "core/ik/losses.hpp"
#include "core/ik/solve_ik.hpp"
#include "core/math/rotation.hpp"

// The terms that more than one stage uses. Weights count against one marker's 1, so those of
// rotations are in square metres. They are inline so that a cost that nobody reads is not computed.
namespace sinew::inline core {

struct SegmentPoint {
  JointIndex bone = 0;
  // In the bone's frame.
  Vec3 offset = Vec3::Zero();
};

inline std::vector<SegmentPoint> segment_points(std::span<const WornMarker> markers) {
  std::vector<SegmentPoint> points;
  for (const WornMarker& marker : markers) points.push_back({marker.bone, marker.offset});
  return points;
}

// Points of the body toward the places where they were seen. measure() comes before each add_to().
template <class Loss>
struct MarkerTerm {
  explicit MarkerTerm(std::vector<SegmentPoint> worn)
      : markers(std::move(worn)),
        weights(markers.size(), 1),
        modelled(markers.size()),
        residuals(markers.size()) {}

  void measure(const TreeSolver& solver) {
    for (std::size_t m = 0; m < markers.size(); ++m) {
      modelled[m] = solver.world()[markers[m].bone] * markers[m].offset;
      residuals[m] = seen[m] ? (*seen[m] - modelled[m]).norm() : -1;
    }
  }

  double weight_of(std::size_t m) const { return weights[m] * loss.weight(square(residuals[m])); }

  double add_to(TreeSolver& solver, const Pose& /*pose*/) const {
    double cost = 0;
    for (std::size_t m = 0; m < markers.size(); ++m) {
      if (!seen[m]) continue;
      solver.add_point(markers[m].bone, modelled[m], *seen[m] - modelled[m], weight_of(m));
      cost += weights[m] * loss.cost(square(residuals[m]));
    }
    return cost;
  }

  std::vector<SegmentPoint> markers;
  std::span<const Sample> seen;
  Loss loss;
  std::vector<double> weights;
  // From measure(). A residual is negative for a marker that is not seen.
  std::vector<Vec3> modelled;
  std::vector<double> residuals;
};

// What a rotation's small_rotation_vector() is the gradient of: half its squared angle, while that
// is small.
inline double rotation_cost(const Quat& rotation) { return 4 * (1 - std::abs(rotation.w())); }

// Each joint toward a rotation, or with none given toward its rest.
struct RotationTerm {
  std::span<const double> weights;
  std::span<const Quat> targets;

  double add_to(TreeSolver& solver, const Pose& pose) const {
    double cost = 0;
    for (JointIndex j = 0; j < weights.size(); ++j) {
      const Quat undone = pose.rotations[j].conjugate();
      const Quat residual = targets.empty() ? undone : targets[j] * undone;
      solver.add_rotation(j, small_rotation_vector(residual), weights[j]);
      cost += weights[j] * rotation_cost(residual);
    }
    return cost;
  }
};

// One bone toward a place in the world.
struct PlacementTerm {
  JointIndex bone = 0;
  Rigid3 target;
  double position_weight = 0;
  double rotation_weight = 0;

  double add_to(TreeSolver& solver, const Pose& /*pose*/) const {
    const Placement& now = solver.world()[bone];
    const Vec3 shift = target.translation - now.position;
    const Quat residual = target.rotation * Quat(now.rotation).conjugate();
    solver.add_point(bone, now.position, shift, position_weight);
    solver.add_orientation(bone, small_rotation_vector(residual), rotation_weight);
    return position_weight * shift.squaredNorm() / 2 + rotation_weight * rotation_cost(residual);
  }
};

// Shortens each step, and costs nothing: it does not move the pose that the steps end at.
struct StepDamping {
  double root_position = 0;
  double root_rotation = 0;
  double joints = 0;

  double add_to(TreeSolver& solver, const Pose& pose) const {
    solver.add_point(0, pose.root_position, Vec3::Zero(), root_position);
    solver.add_rotation(0, Vec3::Zero(), root_rotation);
    for (JointIndex j = 1; j < pose.rotations.size() && joints > 0; ++j)
      solver.add_rotation(j, Vec3::Zero(), joints);
    return 0;
  }
};

// How far a joint is from its usual rotation, in sigmas.
inline Vec3 prior_residual(const PosePrior& prior, const Quat& rotation) {
  return (small_rotation_vector(rotation) - prior.mean).cwiseQuotient(prior.sigma);
}

// How unusual a pose is, as a negative log likelihood.
inline double pose_surprise(const Skeleton& skeleton, const Pose& pose) {
  const std::vector<Segment>& segments = template_of(skeleton).segments;
  double sum = 0;
  for (JointIndex j = 1; j < segments.size(); ++j) {
    if (skeleton[j].kind != JointKind::kFixed)
      sum += prior_residual(segments[j].prior, pose.rotations[j]).squaredNorm() / 2;
  }
  return sum;
}

// The template's pose prior, in which one sigma counts as a marker that is off by `metres`.
struct PosePriorTerm {
  double metres = 0;

  double add_to(TreeSolver& solver, const Pose& pose) const {
    const std::vector<Segment>& segments = template_of(solver.skeleton()).segments;
    for (JointIndex j = 1; j < segments.size(); ++j) {
      const PosePrior& prior = segments[j].prior;
      const Quat& rotation = pose.rotations[j];
      const Vec3 slope = prior_residual(prior, rotation).cwiseQuotient(prior.sigma);
      const Vec3 gradient =
          std::copysign(1.0, rotation.w()) * (rotation.w() * slope + rotation.vec().cross(slope));
      // The solver's curvature is alike about all axes, so the tightest sigma sets it.
      const double tightest = prior.sigma.minCoeff();
      solver.add_rotation(j, -square(tightest) * gradient, square(metres / tightest));
    }
    return square(metres) * pose_surprise(solver.skeleton(), pose);
  }
};

// Another term, or nothing.
template <IkTerm Term>
struct OptionalTerm {
  Term* term = nullptr;

  double add_to(TreeSolver& solver, const Pose& pose) const {
    return term == nullptr ? 0 : term->add_to(solver, pose);
  }
};

// Several terms of one kind.
template <IkTerm Term>
struct TermList {
  std::span<const Term> terms;

  double add_to(TreeSolver& solver, const Pose& pose) const {
    double cost = 0;
    for (const Term& term : terms) cost += term.add_to(solver, pose);
    return cost;
  }
};

}  // namespace sinew::inline core
