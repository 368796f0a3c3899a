#pragma once

#include "core/reconstruct/take_pass.hpp"

namespace sinew::inline core {

// Replaces the points that a pass has found with the markers' paths through the blobs themselves.
// It works on a few seconds at a time.
void trace_take(const Rig& rig, const TakePlan& plan, const StoredFootage& footage,
                TakePoints& points);

}  // namespace sinew::inline core
