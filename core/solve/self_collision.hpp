#pragma once

#include <utility>
#include <vector>

#include "core/body/figure.hpp"
#include "core/solve/tree_solver.hpp"

namespace sinew {

// Keeps forearms, hands and legs out of the body and out of each other. It guards only the core of
// each part, since flesh gives way and its true size is not known.
class SelfCollision {
 public:
  explicit SelfCollision(const Skeleton& figure);

  // Adds a push for each overlap at the solver's present pose, and returns the deepest, in metres.
  double push_apart(TreeSolver& solver);

 private:
  struct Pair {
    std::size_t limb, other;
    // Of the way out, what `other` gives: half for another limb, nothing for the heavy trunk.
    double share_of_other;
    double reach_squared;
  };

  std::vector<Flesh> cores_;
  std::vector<Pair> pairs_;
  std::vector<Vec3> centres_;
};

}  // namespace sinew
