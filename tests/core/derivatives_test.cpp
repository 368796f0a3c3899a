#include "tests/support/derivatives.hpp"

#include <gtest/gtest.h>

#include "core/curves/arc_path.hpp"
#include "core/detect/set_model.hpp"
#include "core/fit/actor_fit.hpp"
#include "core/fit/cloud_fit.hpp"
#include "core/fit/marker_jacobian.hpp"
#include "core/ik/worn_marker_term.hpp"
#include "core/reconstruct/bumps/camera_reposer.hpp"
#include "formats/marker_sets.hpp"
#include "formats/template_file.hpp"
#include "sim/performer.hpp"
#include "tests/core/poses.hpp"

namespace sinew::test {
namespace {

class Derivatives : public testing::Test {
 protected:
  Derivatives() {
    for (const Vec3& place : marker_positions(actor, pose))
      seen.emplace_back(place + random.normal3(0.02));
  }

  // Under heavy damping, the solver's step is the gradient that the term has given it.
  template <IkTerm Term>
  double gradient_error(Term term) const {
    const Skeleton& skeleton = actor.skeleton;
    TreeSolver solver(skeleton);
    const auto add = [&](const Pose& at) {
      solver.begin(at);
      if constexpr (requires { term.measure(solver); }) term.measure(solver);
      if constexpr (requires { term.measure(solver, at); }) term.measure(solver, at);
      return term.add_to(solver, at);
    };
    constexpr double kDamping = 1e7;
    add(pose);
    StepDamping{kDamping, kDamping, kDamping}.add_to(solver, pose);
    Pose next = pose;
    solver.step(next);
    Eigen::RowVectorXd step(3 * skeleton.size() + 3);
    step.head<3>() = next.root_position - pose.root_position;
    for (JointIndex j = 0; j < skeleton.size(); ++j) {
      const Vec3 rotation =
          small_rotation_vector(next.rotations[j] * pose.rotations[j].conjugate());
      const bool is_hinge = skeleton[j].kind == JointKind::kHinge;
      step.segment<3>(3 * j + 3) =
          is_hinge ? Vec3(rotation.dot(skeleton[j].limits.axis()), 0, 0) : rotation;
    }
    return jacobian_error(-kDamping * step, [&](const Eigen::VectorXd& by) {
      return Eigen::VectorXd::Constant(1, add(moved(skeleton, pose, by))).eval();
    });
  }

  // Each marker follows its bone's parent and its first child too.
  void blend_skin() {
    for (WornMarker& marker : actor.markers) {
      if (marker.bone > 0) marker.skin.links.push_back({marker.bone, random.uniform(0.1, 0.4)});
      if (const auto next = actor.skeleton.next_joint(marker.bone))
        marker.skin.links.push_back({*next, random.uniform(0.1, 0.4)});
    }
    bind_skin(actor);
  }

  template <class Loss>
  MarkerTerm<Loss> marker_term() const {
    MarkerTerm<Loss> term(segment_points(actor.markers));
    term.seen = seen;
    term.loss = {0.02};
    return term;
  }

  // The solver's step is in single precision, and is damped a little more than was asked.
  static constexpr double kSolverError = 0.005;

  Random random{5};
  Actor actor = make_actor(built_in_marker_set("CMU"));
  Pose pose = random_pose(actor.skeleton, random, 0.5);
  std::vector<Sample> seen;
};

TEST_F(Derivatives, OfMarkersUnderEachLoss) {
  seen[3].reset();
  EXPECT_LT(gradient_error(marker_term<SoftL1Loss>()), kSolverError);
  EXPECT_LT(gradient_error(marker_term<CauchyLoss>()), kSolverError);
}

TEST_F(Derivatives, OfMarkersOnBlendedSkinAndOnRays) {
  blend_skin();
  std::vector<Vec3> rays(seen.size(), Vec3::Zero());
  for (std::size_t m = 0; m < rays.size(); m += 3) rays[m] = random.direction();
  WornMarkerTerm term(actor);
  term.seen = seen;
  term.rays = rays;
  term.loss = {0.02};
  EXPECT_LT(gradient_error(term), kSolverError);
}

TEST_F(Derivatives, OfRotationsPlacementsAndThePosePrior) {
  const Pose other = random_pose(actor.skeleton, random, 0.5);
  const std::vector weights(actor.skeleton.size(), 0.3);
  EXPECT_LT(gradient_error(RotationTerm{weights}), kSolverError);
  EXPECT_LT(gradient_error(RotationTerm{weights, other.rotations}), kSolverError);
  const JointIndex hand = actor.skeleton.index_of("RightHand");
  EXPECT_LT(gradient_error(PlacementTerm{hand, {random.rotation(), random.normal3()}, 1, 2}),
            kSolverError);
  EXPECT_LT(gradient_error(PosePriorTerm{0.1}), kSolverError);
}

TEST_F(Derivatives, OfTheSkinAndOfASetsSites) {
  SurfaceTerm skin(actor.skeleton, seen_points(seen));
  skin.loss = {0.03};
  EXPECT_LT(gradient_error(skin), kSolverError);
  std::vector<Site> sites;
  for (const WornMarker& marker : actor.markers) sites.push_back({marker, {0.01, 0.04, 0.02}});
  EXPECT_LT(gradient_error(SiteTerm{sites, seen, 1.5}), kSolverError);
}

Actor reshaped(Actor actor, const Eigen::VectorXd& step) {
  const ShapeIndex index(actor);
  for (JointIndex j = 1; j < index.joints; ++j)
    actor.skeleton.joints[j].offset += step.segment<3>(ShapeIndex::joint(j));
  for (std::size_t m = 0; m < index.markers; ++m) {
    actor.markers[m].offset += step.segment<3>(index.marker(m));
    Eigen::Index at = index.shares[m];
    for (SkinLink& link : actor.markers[m].skin.links) link.share += step[at++];
  }
  bind_skin(actor);
  return actor;
}

TEST_F(Derivatives, OfAMarkerByThePoseAndTheShape) {
  blend_skin();
  const ShapeIndex index(actor);
  const std::vector<Placement> world = forward_kinematics(actor.skeleton, pose);
  const auto dense = [](const MarkerJacobian::Blocks& blocks, Eigen::Index columns) {
    Eigen::MatrixXd matrix = Eigen::MatrixXd::Zero(3, columns);
    for (const auto& [at, block] : blocks) matrix.middleCols<3>(at) += block;
    return matrix;
  };
  for (std::size_t m = 0; m < index.markers; m += 7) {
    const MarkerJacobian jacobian(actor, index, world, m);
    const auto by_shape = [&](const Eigen::VectorXd& step) {
      return marker_positions(reshaped(actor, step), pose)[m];
    };
    EXPECT_LT(jacobian_error(dense(jacobian.by_shape, index.count()), by_shape), 1e-6);
    const auto by_pose = [&](const Eigen::VectorXd& step) {
      Pose next = pose;
      next.root_position += step.tail<3>();
      for (JointIndex j = 0; j < index.joints; ++j) {
        const Mat3 parent = j == 0 ? Mat3::Identity() : world[actor.skeleton[j].parent].rotation;
        next.rotations[j] =
            exp_rotation(parent.transpose() * step.segment<3>(ShapeIndex::joint(j))) *
            next.rotations[j];
      }
      return marker_positions(actor, next)[m];
    };
    EXPECT_LT(jacobian_error(dense(jacobian.by_pose, ShapeIndex::joint(index.joints + 1)), by_pose),
              1e-6);
  }
}

TEST_F(Derivatives, OfTheShapePriorAtItsMean) {
  const Actor usual{"", human_skeleton(), built_in_marker_set("CMU").markers};
  std::vector<MarkerPlace> places;
  for (const WornMarker& marker : usual.markers) places.emplace_back(marker.offset);
  const NormalEquations prior = shape_prior(usual, 1, places);
  // The sigmas differ by orders of size, and two of the root's three slots are unused.
  Eigen::VectorXd scale = prior.matrix.diagonal().cwiseInverse();
  scale.segment<2>(1).setZero();
  const auto gradient = [&](const Eigen::VectorXd& step) -> Eigen::VectorXd {
    return -scale.cwiseProduct(
        shape_prior(reshaped(usual, step), 1 + step[ShapeIndex::kSize], places).gradient);
  };
  EXPECT_LT(jacobian_error(scale.asDiagonal() * prior.matrix, gradient), 1e-5);
}

TEST_F(Derivatives, OfAnImagePointByItsCamerasPoseAndDelay) {
  const Vec3 local(0.7, -0.4, 3);
  const Vec3 velocity(1, 2, -0.5);
  const auto image = [&](const Eigen::VectorXd& step) -> Vec2 {
    return (exp_rotation(step.head<3>()) * (local + step[6] * velocity) + step.segment<3>(3))
        .hnormalized();
  };
  EXPECT_LT(jacobian_error(image_jacobian(local, velocity), image), 1e-6);
}

TEST_F(Derivatives, OfAPathByItsLength) {
  const ArcPath path(std::vector<Vec3>{{0, 0, 0}, {1, 0, 2}, {3, 1, 2}, {4, 0, -1}}, false);
  for (const double distance : {0.5, 2.2, 6.0}) {
    const auto place = [&](const Eigen::VectorXd& step) { return path.at(distance + step[0]); };
    EXPECT_LT(jacobian_error(path.direction(distance), place), 1e-3);
  }
}

}  // namespace
}  // namespace sinew::test
