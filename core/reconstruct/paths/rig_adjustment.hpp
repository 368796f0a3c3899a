#pragma once

#include "core/reconstruct/take_pass.hpp"

namespace sinew::inline core {

struct RigAdjustment {
  bool found_readout = false;
  bool refined_lenses = false;
  // The median distance from a blob to its marker's path, before and after.
  double error_before_px = 0;
  double error_px = 0;
};

// Bundle adjustment in space and time, on the liveliest stretches of a take. It always refines the
// plan's times. It changes the rig's readout times, or its lenses and aims, only if that fits
// clearly better.
RigAdjustment adjust_rig(Rig& rig, TakePlan& plan, const StoredFootage& footage,
                         const TakePoints& found, const ReconstructOptions& options);

}  // namespace sinew::inline core
