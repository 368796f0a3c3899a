#pragma once

#include "core/solve/take/take_solver.hpp"

namespace sinew::inline core {

// Improves one window's spline by Gauss-Newton steps on its banded normal equations. `body` has no
// fingers, and `guide` is the frame-by-frame motion.
void fit_spline(const Actor& body, const TakeEvidence& evidence, const Motion& guide,
                const TakeSolverOptions& options, PoseSpline& spline);

}  // namespace sinew::inline core
