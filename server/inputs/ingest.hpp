#pragma once

#include <memory>

#include "pipeline/cameras/camera_board.hpp"
#include "pipeline/cameras/footage.hpp"
#include "server/access/gate.hpp"
#include "server/stream/incoming_route.hpp"
#include "vision/viewfinder.hpp"

namespace sinew::server {

using Viewfinders = std::vector<std::shared_ptr<vision::Viewfinder>>;

// /v1/ingest: lets a node report at the board for each camera whose source is a node, with its
// times brought to this machine's clock. With a viewfinder for each camera, nodes get its orders.
IncomingRoute ingest_route(std::shared_ptr<pipeline::CameraBoard> board,
                           Viewfinders viewfinders = {});

// For footage from nodes: a server with that route and no frames to watch.
pipeline::NodeDoor door_for_nodes(const Entrance& entrance = {});

}  // namespace sinew::server
