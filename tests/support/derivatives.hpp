#pragma once

#include <Eigen/Core>
#include <functional>

#include "tests/support/namespaces.hpp"

namespace sinew::test {

// How far a hand-written Jacobian is from central differences of `value`, as a share of their size.
// `value` takes a step from the point in question, with an entry for each column.
inline double jacobian_error(const Eigen::MatrixXd& claimed,
                             const std::function<Eigen::VectorXd(const Eigen::VectorXd&)>& value) {
  constexpr double kStep = 1e-6;
  Eigen::MatrixXd numeric(claimed.rows(), claimed.cols());
  for (Eigen::Index i = 0; i < claimed.cols(); ++i) {
    const Eigen::VectorXd step = kStep * Eigen::VectorXd::Unit(claimed.cols(), i);
    numeric.col(i) = (value(step) - value(-step)) / (2 * kStep);
  }
  return (claimed - numeric).norm() / numeric.norm();
}

}  // namespace sinew::test
