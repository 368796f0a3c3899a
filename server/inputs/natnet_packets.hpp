#pragma once

#include <array>

#include "server/inputs/marker_feed.hpp"

// OptiTrack's NatNet, from 3.0. A payload is a packet without its four bytes of header. Decoding
// throws std::invalid_argument.
namespace sinew::server::natnet {

enum class Message : std::uint8_t {
  kConnect = 0,
  kServerInfo = 1,
  kRequest = 2,
  kResponse = 3,
  kFrame = 7,
  kDisconnect = 9,
  kKeepAlive = 10
};

struct Version {
  int major = 0;
  int minor = 0;

  auto operator<=>(const Version&) const = default;
};

struct ServerInfo {
  std::string application;
  // Of its frames, which do not say.
  Version version;
  std::uint16_t data_port = 0;
  // In network order; absent for unicast.
  std::optional<std::array<unsigned char, 4>> group;
};

// What Motive has said of its coordinates, which frames do not tell.
struct Coordinates {
  std::optional<UpAxis> up;
  std::optional<double> metres_per_unit;
};

std::string packet(Message message, std::string_view payload = {});
std::string connect_packet();
// The requests whose responses read_response takes.
std::array<std::string, 2> coordinate_requests();
// Nothing if the packet is of another kind.
std::optional<std::string_view> payload_of(std::string_view packet, Message message);

ServerInfo decode_server_info(std::string_view payload);
void read_response(std::string_view payload, Coordinates& coordinates);
// In Motive's unit. Markers that it only filled in from a model are left out.
FedFrame decode_frame(std::string_view payload, Version version);

}  // namespace sinew::server::natnet
