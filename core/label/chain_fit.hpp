#pragma once

#include <optional>

#include "core/label/body_match.hpp"
#include "core/label/body_plan.hpp"
#include "core/solve/tree_solver.hpp"

namespace sinew {

struct ChainFitOptions {
  int most_steps = 0;
  // A marker that misses by more pulls less and less. The first step has `first_knee_m`, and each
  // further one half of that before, down to `knee_m`.
  double first_knee_m = 0;
  double knee_m = 0;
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
  struct Carried {
    std::size_t marker;
    JointIndex bone;
  };

  void place(std::span<const Vec3> offsets, BodyMatch& match);
  void hold_joints(bool continued, bool moved);

  bool hanging_;
  // The actor's joint for each of the solver's.
  std::vector<JointIndex> joints_;
  std::vector<Carried> carried_;
  TreeSolver tree_;
  Pose pose_;
  std::vector<Quat> start_;
  // Whether any marker at or below each joint has a point.
  std::vector<char> supported_;
};

}  // namespace sinew
