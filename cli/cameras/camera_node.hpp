#pragma once

#include <functional>

#include "core/camera/camera.hpp"
#include "proto/address.hpp"

namespace sinew::cli {

// Finds the blobs in a camera's images and sends them to a server, until `stop` says so. It waits
// for a camera or a server that is not there, and throws if the server refuses it for good. A
// recording is played as if it were live.
void run_camera_node(const Camera& camera, std::size_t place, const proto::ServerLink& server,
                     const std::function<bool()>& stop);

}  // namespace sinew::cli
