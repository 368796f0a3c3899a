#include <gtest/gtest.h>

#include <Eigen/Cholesky>

#include "core/math/block_band.hpp"
#include "core/solve/take/pose_equations.hpp"
#include "formats/template_file.hpp"
#include "tests/core/poses.hpp"

namespace sinew::test {
namespace {

TEST(BlockBand, SolvesAsADenseMatrixDoesAtAnyLength) {
  constexpr Eigen::Index kSize = 5;
  Random random(1);
  const auto any = [&] { return random.normal(); };
  BlockBand band;
  for (const Eigen::Index length : {9, 1, 3, 4}) {
    Eigen::MatrixXd dense = Eigen::MatrixXd::Zero(kSize * length, kSize * length);
    band.reset(kSize, length);
    for (Eigen::Index column = 0; column < length; ++column) {
      for (Eigen::Index below = 0; below < std::min(BlockBand::kBlocksInBand, length - column);
           ++below) {
        Eigen::MatrixXd block = Eigen::MatrixXd::NullaryExpr(kSize, kSize, any);
        if (below == 0) block.diagonal().array() += 40;
        band.block(column, below) = block;
        dense.block(kSize * (column + below), kSize * column, kSize, kSize) = block;
      }
    }
    Eigen::MatrixXd values = Eigen::MatrixXd::NullaryExpr(kSize, length, any);
    const Eigen::VectorXd expected = dense.llt().solve(Eigen::VectorXd(values.reshaped()));
    ASSERT_TRUE(band.factor());
    band.solve_in_place(values);
    EXPECT_LT((values.reshaped() - expected).norm(), 1e-12) << length;
  }
  band.reset(kSize, 2);
  EXPECT_FALSE(band.factor());
}

TEST(PoseEquations, GiveTheStepOfTheTreeSolver) {
  const Skeleton& skeleton = human_skeleton();
  Random random(2);
  const Pose start = random_pose(skeleton, random, 0.5);
  TreeSolver solver(skeleton);
  solver.begin(start);
  for (JointIndex j = 0; j < skeleton.size(); ++j)
    solver.add_rotation(j, random.normal3(0.01), 0.01);
  for (int point = 0; point < 30; ++point) {
    const JointIndex bone = random.below(skeleton.size());
    const Vec3 place = solver.world()[bone] * random.normal3(0.1);
    solver.add_point(bone, place, random.normal3(0.005), 1);
    solver.add_plane(bone, place, random.direction(), 0.003, 2);
    solver.add_orientation(bone, random.normal3(0.01), 0.003);
  }
  PoseEquations equations(skeleton);
  equations.take_from(solver);
  Eigen::MatrixXd normal = Eigen::MatrixXd::Zero(equations.size(), equations.size());
  Eigen::Index at = 0;
  for (const auto& [row, column] : equations.entries())
    normal(row, column) = equations.curvature[at++];
  const Eigen::VectorXd free = normal.llt().solve(equations.gradient);
  Eigen::VectorXd step = Eigen::VectorXd::Zero(3 * static_cast<Eigen::Index>(skeleton.size()) + 3);
  step.head<3>() = free.head<3>();
  for (JointIndex j = 0; j < skeleton.size(); ++j) {
    step.segment(3 * static_cast<Eigen::Index>(j) + 3, equations.freedoms(j)) =
        free.segment(equations.first(j), equations.freedoms(j));
  }
  Pose stepped = start;
  EXPECT_GT(solver.step(stepped), 0.005);
  EXPECT_LT(furthest_joint(skeleton, stepped, moved(skeleton, start, step)), 5e-5);
}

}  // namespace
}  // namespace sinew::test
