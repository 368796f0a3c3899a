#pragma once

#include "vision/frame_source.hpp"
#include "vision/v4l2/device_file.hpp"

namespace sinew::vision {

// A V4L2 camera, set as the rig says. It always gives the newest image that it has. Throws
// FileError.
std::unique_ptr<FrameSource> open_device(const Camera& camera,
                                         const DeviceOpener& open = open_device_file);

}  // namespace sinew::vision
