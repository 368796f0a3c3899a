#pragma once

#include <functional>

#include "core/cleanup/repair_state.hpp"

// The ways to fill a gap. Each gives nothing where it does not apply.
namespace sinew::inline core::cleanup {

struct Fill {
  FillMethod method = FillMethod::kBest;
  // One for each frame of the gap.
  std::vector<Vec3> points;
  double expected_error_m = 0;
};

// Where something that carries the marker is in a frame, if that is known.
using Carrier = std::function<std::optional<Rigid3>(std::size_t frame)>;

// A cubic between the gap's ends, in the carrier's frame. `drift_m` is how far the marker is
// thought to wander on it in a second.
std::optional<Fill> carried_fill(const RepairState& bench, std::size_t marker,
                                 const FrameRange& gap, const Carrier& carrier, FillMethod method,
                                 double drift_m);

std::optional<Fill> spline_fill(const RepairState& bench, std::size_t marker,
                                const FrameRange& gap);

// The steadiest neighbours that are seen throughout a gap and at its ends.
class Neighbours {
 public:
  Neighbours(const RepairState& bench, std::size_t marker, const FrameRange& gap);

  // The first three are not in a line; empty if there are no such three.
  const std::vector<MarkerLink>& links() const { return links_; }
  // By those three.
  std::optional<Rigid3> world_from_local(std::size_t frame) const;

 private:
  const MarkerTake* take_;
  std::vector<MarkerLink> links_;
};

std::optional<Fill> rigid_fill(const RepairState& bench, std::size_t marker, const FrameRange& gap,
                               const Neighbours& neighbours);

// From how the marker goes with its neighbours elsewhere in the take.
std::optional<Fill> learned_fill(const RepairState& bench, std::size_t marker,
                                 const FrameRange& gap, const Neighbours& neighbours);

// The part of learned_fill()'s kernel for nearness in time. Beyond its end it is nothing.
Eigen::ArrayXd make_time_kernel(const MarkerTake& take);

}  // namespace sinew::inline core::cleanup
