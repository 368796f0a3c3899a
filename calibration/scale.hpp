#pragma once

#include "calibration/verdict.hpp"
#include "core/camera/camera.hpp"

namespace sinew::calibration {

// A target whose lengths are all off by one factor fits perfectly. But if the cameras stand as they
// did in an earlier calibration, all their distances change by that factor, and this warns of it.
// Cameras are matched by name.
void judge_scale(const Rig& earlier, const Rig& found, Verdict& verdict);

}  // namespace sinew::calibration
