#include <gtest/gtest.h>

#include <Eigen/Cholesky>
#include <Eigen/LU>

#include "core/ik/worn_marker_term.hpp"
#include "core/math/cholesky.hpp"
#include "core/reconstruct/pixel_index.hpp"
#include "formats/marker_sets.hpp"
#include "sim/performer.hpp"
#include "tests/core/poses.hpp"

// Each fast path against a plain one.
namespace sinew::test {
namespace {

void expect_cholesky_as_in_eigen(Simd simd, Eigen::Index size, Eigen::Index below) {
  Random random(size + below);
  const auto any = [&] { return random.normal(); };
  const Eigen::Index rows = size + below;
  // It lies within a larger matrix, whose first and last rows must stay as they are.
  Eigen::MatrixXd whole = Eigen::MatrixXd::NullaryExpr(rows + 2, size, any);
  auto panel = whole.middleRows(1, rows);
  panel.diagonal().array() += 5.0 + size;
  const Eigen::MatrixXd before = whole;
  const Eigen::LLT<Eigen::MatrixXd> top(panel.topRows(size));
  Eigen::MatrixXd expected(rows, size);
  expected.topRows(size) = top.matrixL();
  expected.bottomRows(below) =
      panel.bottomRows(below) * expected.topRows(size).inverse().transpose();
  const auto lower_error = [](const Eigen::MatrixXd& difference) {
    return Eigen::MatrixXd(difference.triangularView<Eigen::Lower>()).norm();
  };
  ASSERT_TRUE(factor_panel(panel, simd));
  EXPECT_LT(lower_error(panel - expected), 1e-12) << size << " " << below;

  const Eigen::MatrixXd factor = Eigen::MatrixXd::NullaryExpr(rows, 5, any);
  expected = panel - factor * factor.topRows(size).transpose();
  Eigen::MatrixXf single = panel.cast<float>();
  subtract_square(single, Eigen::MatrixXf(factor.cast<float>()), simd);
  subtract_square(panel, factor, simd);
  EXPECT_LT(lower_error(panel - expected), 1e-12) << size << " " << below;
  EXPECT_LT(lower_error(single.cast<double>() - expected), 1e-4) << size << " " << below;
  EXPECT_EQ(whole.row(0), before.row(0));
  EXPECT_EQ(whole.row(rows + 1), before.row(rows + 1));
}

TEST(Cholesky, FactorsAndSubtractsAsEigenDoesAtEverySizeAndWidth) {
  for (const Simd simd : {Simd::kBaseline, Simd::kAvx2, Simd::kAvx512}) {
    if (simd > best_simd()) continue;
    for (const Eigen::Index size : {1, 2, 3, 4, 7, 9, 17, 50}) {
      for (const Eigen::Index below : {0, 1, 13, 61})
        expect_cholesky_as_in_eigen(simd, size, below);
    }
    Eigen::MatrixXd indefinite = Eigen::MatrixXd::Identity(20, 20);
    indefinite(19, 0) = 2;
    EXPECT_FALSE(factor_panel(indefinite, simd));
  }
}

TEST(WornMarkerTerm, PlacesJointsAndMarkersAsPlainKinematicsDoes) {
  Random random(1);
  Actor actor = make_actor(built_in_marker_set("CMU"));
  for (WornMarker& marker : actor.markers) {
    marker.skin.shift = random.normal3(0.01);
    const JointIndex next = actor.skeleton.next_joint(marker.bone).value_or(0);
    for (const JointIndex joint : {marker.bone, next}) {
      if (joint > 0)
        marker.skin.links.push_back(
            {joint, random.below(3) * 0.2, random.normal3(0.1), skew(random.normal3(0.01))});
    }
  }
  Pose pose = random_pose(actor.skeleton, random, 1);
  pose.rotations[2].coeffs() *= -1;
  pose.shifts = {{3, {0.1, 0.2, 0.3}}};
  const std::vector<Vec3> expected = marker_positions(actor, pose);
  const std::vector<Sample> seen(expected.size(), Vec3::Zero());
  TreeSolver solver(actor.skeleton);
  solver.begin(pose);
  WornMarkerTerm term(actor);
  term.seen = seen;
  term.measure(solver, pose);
  for (std::size_t m = 0; m < expected.size(); ++m) {
    EXPECT_LT((term.modelled[m] - expected[m]).norm(), 1e-12);
    EXPECT_NEAR(term.residuals[m], expected[m].norm(), 1e-12);
  }
}

TEST(PixelIndex, FindsTheNearestSpotAsTryingThemAllDoes) {
  struct Dot {
    Pixel pixel;
  };
  Random random(1);
  const auto anywhere = [&] { return Pixel(random.uniform(-300, 300), random.uniform(-200, 200)); };
  PixelIndex index;
  EXPECT_EQ(index.nearest({0, 0}, 100), PixelIndex::kNone);
  for (const int count : {200, 0, 1, 5, 33}) {
    std::vector<Dot> dots(count);
    for (Dot& dot : dots) dot.pixel = anywhere();
    index.build(dots);
    for (int trial = 0; trial < 200; ++trial) {
      const Pixel place = 1.2F * anywhere();
      const auto radius = static_cast<float>(random.uniform(1, 150));
      int expected = PixelIndex::kNone;
      float least = radius;
      for (int i = 0; i < count; i += 2) {
        const float distance = (dots[i].pixel - place).norm();
        if (distance < least) std::tie(expected, least) = std::pair(i, distance);
      }
      EXPECT_EQ(index.nearest(place, radius, [](int i, float) { return i % 2 == 0; }), expected);
    }
  }
}

}  // namespace
}  // namespace sinew::test
