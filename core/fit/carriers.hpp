#pragma once

#include <span>
#include <vector>

#include "core/body/markers.hpp"
#include "core/body/skeleton_template.hpp"
#include "core/fit/actor_fit.hpp"

namespace sinew::inline core {

// How well one bone would carry a marker through some frames.
struct Carrier {
  JointIndex bone = 0;
  // The marker's median place in the bone's frame, and its mean distance from there. A frame in
  // which it is far off, perhaps under a wrong name, counts only as a loose one.
  Vec3 offset = Vec3::Zero();
  double scatter = 0;
  // From the skin; negative below it.
  double height = 0;
  // How unlikely a place this is for a marker of this bone, on the scale of the scatter. Where a
  // take moves too little to tell bones apart, this decides.
  double oddness = 0;

  double cost() const { return scatter + oddness; }
};

// A body in some frames, to try markers on.
class PosedBody {
 public:
  PosedBody(const Skeleton& skeleton, std::span<const Pose> poses);

  // `samples` has one frame per pose.
  Carrier carrier(const MarkerTake& samples, std::size_t marker, JointIndex bone) const;
  Carrier best_carrier(const MarkerTake& samples, std::size_t marker) const;

 private:
  double oddness(const Carrier& carrier) const;

  Skeleton skeleton_;
  std::vector<SegmentCapsule> capsules_;
  std::vector<std::vector<Placement>> world_;
};

// Tries each marker that has no known place on the bones next to its own, and keeps the moves that
// help. Poses follow a marker wherever it is put, so only solving again shows the better bone.
void try_other_bones(ActorFit& fit, const MarkerTake& samples);

}  // namespace sinew::inline core
