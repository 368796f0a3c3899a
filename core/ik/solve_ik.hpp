#pragma once

#include <concepts>

#include "core/ik/tree_solver.hpp"

namespace sinew::inline core {

// One objective of inverse kinematics. It adds its gradient and its curvature at the solver's pose,
// and returns its cost there, in square metres.
template <class Term>
concept IkTerm = requires(Term term, TreeSolver& solver, const Pose& pose) {
  { term.add_to(solver, pose) } -> std::same_as<double>;
};

struct IkStop {
  int max_steps = 8;
  // No further step follows one that turned every joint by less than this, in radians.
  double small_step = 0;
  int min_steps = 1;
};

// Takes Gauss-Newton steps on the sum of the terms, within the joints' limits, and returns their
// number. `prepare` is called before each, with its number and with the solver at the pose so far,
// so that weights can follow the residuals. The solver is not brought to the last pose.
template <IkTerm... Terms>
int solve_ik(TreeSolver& solver, Pose& pose, const IkStop& stop,
             const std::invocable<int> auto& prepare, Terms&&... terms) {
  int steps = 0;
  for (bool done = false; !done && steps < stop.max_steps;) {
    solver.begin(pose);
    prepare(steps);
    (terms.add_to(solver, pose), ...);
    done = solver.step(pose) < stop.small_step && !solver.met_limit();
    done = ++steps >= stop.min_steps && done;
  }
  return steps;
}

inline constexpr auto kNothingToPrepare = [](int /*step*/) {};

}  // namespace sinew::inline core
