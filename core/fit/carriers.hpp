#pragma once

#include <span>
#include <vector>

#include "core/body/figure.hpp"
#include "core/body/markers.hpp"

namespace sinew {

// How well one bone would carry a marker through some frames.
struct Carrier {
  JointIndex bone = 0;
  // The marker's median place in the bone's frame, and its mean distance from there.
  Vec3 offset = Vec3::Zero();
  double scatter = 0;
  // From the skin; negative below it.
  double height = 0;

  // In metres. Where a take moves too little to tell bones apart, nearness decides.
  double cost() const;
};

// A body in some frames, to try markers on.
class PosedBody {
 public:
  PosedBody(const Skeleton& figure, std::span<const Pose> poses);

  // `samples` has one frame per pose.
  Carrier carrier(const MarkerTake& samples, std::size_t marker, JointIndex bone) const;
  // The toes are considered only on request.
  Carrier best_carrier(const MarkerTake& samples, std::size_t marker, bool toes = false) const;

 private:
  Skeleton figure_;
  std::vector<Flesh> flesh_;
  std::vector<std::vector<Placement>> world_;
};

}  // namespace sinew
