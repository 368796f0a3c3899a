#include "core/track/point_assignment.hpp"

#include <gtest/gtest.h>

#include "core/label/labels.hpp"
#include "core/math/assignment.hpp"
#include "core/math/random.hpp"
#include "tests/support/namespaces.hpp"

namespace sinew::test {
namespace {

TEST(PointAssignment, GainsAsMuchAsTheDenseMethod) {
  Random random(1);
  PointAssignment sparse;
  for (int round = 0; round < 500; ++round) {
    Eigen::MatrixXd gains(1 + random.below(14), 1 + random.below(10));
    sparse.begin(gains.cols());
    for (Eigen::Index row = 0; row < gains.rows(); ++row) {
      sparse.add_claimant();
      for (PointIndex point = 0; point < gains.cols(); ++point) {
        sparse.offer(point, gains(row, point) = random.uniform(-1, 1));
      }
    }
    const Labels& chosen = sparse.solve();
    const auto best = assign(-gains, 0);
    for (std::size_t row = 0; row < best.size(); ++row) {
      ASSERT_EQ(chosen[row], best[row] ? static_cast<PointIndex>(*best[row]) : kNoPoint) << round;
    }
  }
}

}  // namespace
}  // namespace sinew::test
