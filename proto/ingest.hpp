#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "core/camera/camera_event.hpp"
#include "core/camera/camera_order.hpp"
#include "proto/address.hpp"

namespace sinew::v1 {
class Dial;
class Tuning;
}  // namespace sinew::v1

namespace sinew::proto {

// One message of a camera node. With nothing but its time, it shows that the node is alive.
struct NodeMessage {
  double sent_s = 0;
  // In its first message, the name of its camera.
  std::optional<std::string> hello;
  std::optional<CameraEvent> event;
  std::optional<CameraReport> report;
};

std::string encode(const NodeMessage& message);
std::string encode(const CameraOrder& order);
void put_dial(const Dial& dial, v1::Dial& message);

// These throw std::invalid_argument with what is wrong, in a few words.
NodeMessage decode_node_message(std::string_view bytes);
CameraOrder decode_camera_order(std::string_view bytes);
CameraTuning tuning_from(const v1::Tuning& message);

}  // namespace sinew::proto
