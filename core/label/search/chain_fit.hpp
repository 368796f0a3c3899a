#pragma once

#include <optional>

#include "core/ik/terms.hpp"
#include "core/label/search/body_match.hpp"
#include "core/label/search/body_plan.hpp"

namespace sinew::inline core {

struct ChainFitOptions {
  int most_steps = 0;
  // Of the Cauchy loss. It halves with each step, from the first down to the last.
  double first_loss_scale_m = 0;
  double loss_scale_m = 0;
  // The pose follows on from the last, and keeps to it where the markers leave it open.
  bool continued = false;
};

// Inverse kinematics for labelling. Unlike MarkerIk it can pose one limb alone, in a fraction of
// the time, and it lets go of a marker that does not fit, so that a wrong name stands out.
class ChainFit {
 public:
  // The chain hangs from `base`, which stays where it is. Without one it is the whole body.
  ChainFit(const Actor& actor, const BodyChain& chain, std::optional<JointIndex> base);

  // Brings the chain's share of the match's pose, joints and modelled markers up to date.
  // `offsets` has each marker's place on its bone.
  Work fit(std::span<const Vec3> points, std::span<const Vec3> offsets, BodyMatch& match,
           const ChainFitOptions& options);

 private:
  void take_up(std::span<const Vec3> points, std::span<const Vec3> offsets, const BodyMatch& match);

  bool hanging_;
  // The actor's joint for each of the solver's, and its marker for each of the term's.
  std::vector<JointIndex> joints_;
  MarkerList carried_;
  TreeSolver tree_;
  MarkerTerm<CauchyLoss> markers_;
  std::vector<Sample> seen_;
  Pose pose_;
  std::vector<Quat> start_;
  // By joint: the weights toward its rest, and toward where it started.
  std::vector<double> stiffness_, hold_;
};

}  // namespace sinew::inline core
