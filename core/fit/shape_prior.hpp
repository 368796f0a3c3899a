#pragma once

#include <Eigen/Core>
#include <optional>
#include <vector>

#include "core/body/actor.hpp"

namespace sinew::inline core {

// Where a marker is expected on the template, in its bone's frame. With no place given, it is
// only expected to lie on the skin.
using MarkerPlace = std::optional<Vec3>;

// The unknowns of an actor's shape, in one vector: its overall size, then three numbers for each
// joint's offset and each marker's, and last the share of each skin link. The root has no offset to
// fit, so the size takes its slot.
struct ShapeIndex {
  static constexpr Eigen::Index kSize = 0;

  explicit ShapeIndex(const Actor& actor)
      : joints(actor.skeleton.size()), markers(actor.markers.size()), shares{marker(markers)} {
    for (const WornMarker& worn : actor.markers)
      shares.push_back(shares.back() + std::ssize(worn.skin.links));
  }

  std::size_t joints = 0;
  std::size_t markers = 0;
  // Where each marker's begin.
  std::vector<Eigen::Index> shares;

  static Eigen::Index joint(JointIndex j) { return static_cast<Eigen::Index>(3 * j); }
  Eigen::Index marker(std::size_t m) const { return joint(joints + m); }
  // Jacobians have blocks of three, and the last share's must fit.
  Eigen::Index count() const { return shares.back() + (shares.back() > shares.front() ? 2 : 0); }
};

// A quadratic cost: the best step solves `matrix * step = gradient`.
struct NormalEquations {
  Eigen::MatrixXd matrix;
  Eigen::VectorXd gradient;

  explicit NormalEquations(Eigen::Index count)
      : matrix(Eigen::MatrixXd::Zero(count, count)), gradient(Eigen::VectorXd::Zero(count)) {}

  // Unknowns, and their factors.
  using Terms = std::vector<std::pair<Eigen::Index, double>>;
  // Wants a linear function of the unknowns, which is now `residual`, to be zero.
  void add(const Terms& terms, double residual, double sigma);
};

// What is known of a body before it moves: human proportions, two like sides, and markers near
// their places. It decides whatever the take does not. In units of variance.
NormalEquations shape_prior(const Actor& actor, double size,
                            const std::vector<MarkerPlace>& places);

// How much a marker usually follows the bone across a joint.
double usual_share(const Skeleton& skeleton, const WornMarker& marker, JointIndex joint);

// How far a marker's centre stands off the skin.
inline constexpr double kMarkerLift = 0.01;

}  // namespace sinew::inline core
