#pragma once

#include <memory>

#include "core/camera/camera.hpp"
#include "server/input.hpp"
#include "vision/frame_source.hpp"

namespace sinew {

// Gives CentroidFrames, with a thread per camera for grabbing and detection. Live cameras are
// grouped by time, and one that stalls never holds up the rest. Recordings play in step at their
// rate, in a loop; when the machine is too slow, all skip the same frames.
//
// Throws as open_sources() does. Centroids do not depend on the world's axes, but the pipeline
// wants to_y_up(rig).
std::unique_ptr<Input> open_cameras(const Rig& rig);

// The same from sources that are already open, one per camera.
std::unique_ptr<Input> run_cameras(const Rig& rig, FrameSources sources);

}  // namespace sinew
