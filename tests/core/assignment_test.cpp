#include "core/math/assignment.hpp"
#include "tests/support/namespaces.hpp"

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <set>

namespace sinew {
namespace {

constexpr double kCostOfNone = 6;

double least_cost(const Eigen::MatrixXd& cost, Eigen::Index row, unsigned taken) {
  if (row == cost.rows()) return 0;
  double least = kCostOfNone + least_cost(cost, row + 1, taken);
  for (Eigen::Index column = 0; column < cost.cols(); ++column) {
    const unsigned bit = 1U << static_cast<unsigned>(column);
    if ((taken & bit) == 0)
      least = std::min(least, cost(row, column) + least_cost(cost, row + 1, taken | bit));
  }
  return least;
}

TEST(Assignment, CostsAsLittleAsTryingEveryWay) {
  EXPECT_TRUE(rc::check([] {
    const int rows = *rc::gen::inRange(0, 6);
    Eigen::MatrixXd cost(rows, *rc::gen::inRange(0, 6));
    for (double& entry : cost.reshaped()) entry = *rc::gen::resize(100, rc::gen::inRange(0, 12));
    double total = 0;
    std::set<std::size_t> taken;
    Eigen::Index row = 0;
    for (const auto& column : assign(cost, kCostOfNone)) {
      total += column ? cost(row, static_cast<Eigen::Index>(*column)) : kCostOfNone;
      if (column) RC_ASSERT(taken.insert(*column).second);
      ++row;
    }
    RC_ASSERT(total == least_cost(cost, 0, 0));
  }));
}

}  // namespace
}  // namespace sinew
