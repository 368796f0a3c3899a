#pragma once

#include <vector>

#include "core/ik/tree_solver.hpp"

namespace sinew::inline core {

// The normal equations of one frame's IK, for a solver that couples frames. The unknowns are the
// root's shift, and then each free joint's rotation about its parent's axes, or a hinge's about its
// own. Only a joint and its ancestors are coupled, so the matrix is kept as a list of entries.
class PoseEquations {
 public:
  struct Entry {
    Eigen::Index row, column;
  };

  explicit PoseEquations(const Skeleton& skeleton);

  Eigen::Index size() const { return gradient.size(); }
  // The first unknown of a joint, and how many it has.
  Eigen::Index first(JointIndex joint) const { return first_[joint]; }
  Eigen::Index freedoms(JointIndex joint) const { return first_[joint + 1] - first_[joint]; }
  // Those on and below the diagonal.
  const std::vector<Entry>& entries() const { return entries_; }

  // From what the solver was given since begin(), by the composite rigid body algorithm.
  void take_from(const TreeSolver& solver);
  // Asks a joint to turn by `wanted` in its parent's frame, and leaves it free about other axes.
  void add_turn(const Skeleton& skeleton, JointIndex joint, const Vec3& wanted, double weight);

  // The best step solves `curvature * step = gradient`.
  Eigen::VectorXd gradient;
  // By entry.
  Eigen::VectorXd curvature;

 private:
  void add_curvature(const TreeSolver& solver);

  std::vector<Eigen::Index> first_;
  std::vector<Entry> entries_;
  // By unknown: its entry on the diagonal, which ends its row, and its axis in the world.
  std::vector<Eigen::Index> diagonal_;
  std::vector<Vec3> axes_;
  std::vector<TreeSolver::BoneLoad> loads_;
};

}  // namespace sinew::inline core
