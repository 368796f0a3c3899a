#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "server/inputs/marker_feed.hpp"

// Qualisys's real-time protocol, little-endian. Decoding throws std::invalid_argument.
namespace sinew::server::qtm {

enum Type : std::uint8_t { kError = 0, kCommand = 1, kXml = 2, kData = 3, kEvent = 6 };

struct Packet {
  std::uint32_t type = 0;
  std::string body;

  std::string text() const { return body.substr(0, body.find('\0')); }
};

std::string packet(std::uint32_t type, std::string_view body);
// Removes the first packet, if it has come whole. Throws std::runtime_error if there is none there.
std::optional<Packet> take_packet(std::string& received);
FedFrame decode_frame(std::string_view body);
// Nothing unless the packet holds parameters that name it.
std::optional<UpAxis> up_axis_in(const Packet& packet);

}  // namespace sinew::server::qtm
