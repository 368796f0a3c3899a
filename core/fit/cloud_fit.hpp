#pragma once

#include <span>
#include <vector>

#include "core/ik/terms.hpp"

namespace sinew::inline core {

// The skin toward points whose names say nothing, each from the capsule that is nearest to it; and
// the template's landmarks toward the points that are nearest to them. A fixed joint's bone
// is taken to have no markers.
class SurfaceTerm {
 public:
  SurfaceTerm(const Skeleton& skeleton, std::vector<Vec3> points);

  void measure(const TreeSolver& solver);
  double add_to(TreeSolver& solver, const Pose& pose) const;

  const std::vector<Vec3>& points() const { return points_; }
  // As measure() has placed them, and as wide as markers stand off the skin.
  const std::vector<SegmentCapsule>& capsules() const { return placed_; }
  const SegmentCapsule& nearest_capsule(const Vec3& point) const;

  CauchyLoss loss;

 private:
  double size_;
  std::vector<Vec3> points_;
  std::vector<SegmentCapsule> capsules_, placed_;
  double longest_ = 0;
  std::vector<std::pair<JointIndex, Segment::Landmark>> landmarks_;
};

// Poses a skeleton so that its skin passes through one frame's points. Costs are negative log
// likelihoods, comparable between sizes and frames.
class CloudFitter {
 public:
  CloudFitter(const Skeleton& skeleton, std::vector<Vec3> points);

  // From a pose whose root is about right: lays each limb along the points that are left for it.
  void find_limbs(Pose& pose);

  // Draws the skin to the nearest points, and returns the cost that is left.
  double settle(Pose& pose, int steps, double tolerance_m);

  const Skeleton& skeleton() const { return tree_.skeleton(); }
  // After settle(): the bone nearest to each point.
  std::vector<JointIndex> bones() const;

 private:
  void find_limb(const BodyPart& limb, const std::vector<bool>& placed, Pose& pose);

  TreeSolver tree_;
  SurfaceTerm surface_;
};

// How unusual a pose is for a body whose bones and size are only guessed.
double rough_pose_surprise(const Skeleton& skeleton, const Pose& pose);

}  // namespace sinew::inline core
