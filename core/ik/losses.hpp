#pragma once

#include <cmath>

#include "core/math/types.hpp"

// Robust losses, as Ceres has them. Each takes a squared residual. Near zero its cost is half of
// that, and its weight, which scales the residual into the cost's gradient, is 1.
namespace sinew::inline core {

// Beyond its scale a residual counts no further, as suits skin movement with its long tails.
struct SoftL1Loss {
  double scale = 1;

  double weight(double squared) const {
    return std::sqrt(square(scale) / (square(scale) + squared));
  }
  double cost(double squared) const { return square(scale) * (1 / weight(squared) - 1); }
};

// Beyond its scale a residual counts less and less, so a wrong match is let go and stands out.
struct CauchyLoss {
  double scale = 1;

  double weight(double squared) const { return square(scale) / (square(scale) + squared); }
  // As a negative log likelihood, which does not depend on the unit.
  double surprise(double squared) const { return std::log(1 + squared / square(scale)); }
  double cost(double squared) const { return square(scale) * surprise(squared) / 2; }
};

}  // namespace sinew::inline core
