#pragma once

#include <span>

#include "calibration/target.hpp"
#include "core/camera/camera.hpp"
#include "core/camera/centroids.hpp"

namespace sinew::calibration {

// Picks a wand or a single point out of one camera's blobs. Blobs that stay in one place for a
// tenth of the recording are reflections, and are ignored.
TargetTrack find_wand(std::span<const Exposure> exposures, const Lens& lens, const Target& target);

// The usual time from one exposure to the next.
double period_of(std::span<const Exposure> exposures);

}  // namespace sinew::calibration
