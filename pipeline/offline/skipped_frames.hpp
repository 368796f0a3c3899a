#pragma once

#include "core/body/markers.hpp"

namespace sinew::pipeline {

// A source that skips frames, as QTM does when it is busy, leaves some with no marker at all. The
// solver would take each for an actor who has vanished. This gives the take with runs of up to
// 50 ms interpolated, or nothing if it has none.
std::optional<MarkerTake> interpolate_skipped_frames(const MarkerTake& take);

}  // namespace sinew::pipeline
