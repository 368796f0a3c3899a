#pragma once

#include <memory>

#include "core/camera/camera.hpp"
#include "pipeline/cameras/live_cameras.hpp"
#include "server/inputs/input.hpp"

namespace sinew::server {

// Gives CentroidFrames with their times, and a thread per camera for grabbing and detection. Live
// cameras and nodes are grouped by time, and one that fails is named and never holds up the rest.
// Recordings play in step at their rate, in a loop.
//
// Throws with a line that names the camera. Centroids do not depend on the world's axes, but the
// pipeline wants to_y_up(rig).
std::unique_ptr<Input> open_cameras(const Rig& rig);

// The same from recordings that are already open, one per camera.
std::unique_ptr<Input> run_cameras(const Rig& rig, vision::FrameSources recordings);

// The same from live sources that `open` makes.
std::unique_ptr<Input> run_live_cameras(const Rig& rig, const pipeline::LiveCameras::Opener& open);

}  // namespace sinew::server
