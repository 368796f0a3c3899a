#pragma once

#include "calibration/poses/poses.hpp"

namespace sinew::calibration {

// Poses a rig's upright cameras from the markers of an actor who moves about. The scale is from the
// actor's height if that is given, and else from the options' distance.
PoseResult calibrate_from_actor(const Rig& lenses, const Footage& footage,
                                std::optional<double> height_m, const PoseOptions& options = {});

}  // namespace sinew::calibration
