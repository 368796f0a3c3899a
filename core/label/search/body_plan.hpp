#pragma once

#include <span>

#include "core/label/search/marker_graph.hpp"

namespace sinew::inline core {

// Joints that are posed together, parents first, and the markers on them.
struct BodyChain {
  std::vector<JointIndex> joints;
  MarkerList markers;
};

// An arm, a leg or the head, with poses from all over its range for a fit to start from.
class BodyLimb {
 public:
  BodyLimb(const Actor& actor, JointIndex root);

  const BodyChain& chain() const { return chain_; }
  // The bone that it hangs from.
  JointIndex base() const { return base_; }

  // Gives the limb the stored pose that comes nearest to its labelled points.
  void pose_roughly(const Placement& world_from_base, std::span<const Vec3> points,
                    const Labels& labels, Pose& pose) const;

 private:
  BodyChain chain_;
  JointIndex base_;
  // A row for each pose: its markers' coordinates on the base.
  Eigen::ArrayXXf places_;
  // Pose after pose, one for each joint.
  std::vector<Quat> rotations_;
};

// Markers that are labelled anew together, while the others keep their points.
struct RelabelGroup {
  MarkerList order;
  // The limbs that they are on; none for the trunk.
  std::vector<std::size_t> limbs;
};

// All that the labeller works out about an actor beforehand.
struct BodyPlan {
  BodyPlan(Actor fitted, double roughness);

  std::size_t size() const { return actor.markers.size(); }

  Actor actor;
  double roughness_m;
  MarkerGraph graph;
  BodyChain whole;
  std::vector<BodyLimb> limbs;
  std::vector<RelabelGroup> parts;
  // For each marker, the bone that its limb hangs from, or else its own.
  std::vector<JointIndex> bases;
  // The markers that say where the trunk is.
  MarkerList trunk;
  // All markers, in orders that start from different bones.
  std::vector<MarkerList> whole_orders;
};

}  // namespace sinew::inline core
