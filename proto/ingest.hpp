#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "core/camera/camera_event.hpp"
#include "proto/address.hpp"

namespace sinew {

// One message of a camera node. With neither a name nor an event, it shows that the node is alive.
struct NodeMessage {
  double sent_s = 0;
  // In its first message, the name of its camera.
  std::optional<std::string> hello;
  std::optional<CameraEvent> event;
};

std::string encode(const NodeMessage& message);

// Throws std::invalid_argument with what is wrong, in a few words.
NodeMessage decode_node_message(std::string_view bytes);

}  // namespace sinew
