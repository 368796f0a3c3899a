#pragma once

#include <utility>
#include <vector>

#include "core/body/skeleton_template.hpp"
#include "core/ik/tree_solver.hpp"

namespace sinew::inline core {

// Keeps forearms, hands and legs out of the body and out of each other. It guards only the core of
// each part, since the body gives way and its true size is not known.
class SelfCollision {
 public:
  explicit SelfCollision(const Skeleton& figure);

  // A term of the IK. It pushes only the limb where the other part is the trunk.
  double add_to(TreeSolver& solver, const Pose& pose);
  // Of the overlaps that add_to() last found, in metres.
  double deepest() const { return deepest_; }

 private:
  struct Pair {
    std::size_t limb, other;
    // Of the way out, what `other` gives: half for another limb, nothing for the heavy trunk.
    double share_of_other;
    double reach_squared;
  };

  std::vector<SegmentCapsule> cores_;
  std::vector<Pair> pairs_;
  std::vector<Vec3> centres_;
  double deepest_ = 0;
};

}  // namespace sinew::inline core
