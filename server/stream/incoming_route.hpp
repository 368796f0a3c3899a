#pragma once

#include "server/net/http.hpp"

namespace sinew::server {

// A WebSocket route whose clients send camera data.
struct IncomingRoute {
  // Takes the messages of one client, and is destroyed when that client has gone. It may fill
  // `reply`, unless that still holds one that waits to be sent.
  using Receiver =
      std::function<std::optional<Dismissal>(std::string_view message, std::string& reply)>;

  std::string path;
  // A larger message, or a longer silence, ends the connection.
  std::size_t message_bytes = 0;
  std::chrono::milliseconds silence{};
  // It and its receivers are called on the network's thread, and must neither wait nor throw.
  std::function<Receiver()> admit;
};

}  // namespace sinew::server
