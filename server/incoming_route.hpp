#pragma once

#include <chrono>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

namespace sinew {

// Why a sender is sent away. It is told in the WebSocket's closing message.
struct Dismissal {
  // The first 123 bytes are sent.
  std::string reason;
  // Code 1013, try again later, in place of 1008.
  bool for_now = false;
};

// A WebSocket route whose clients send messages, and are sent none.
struct IncomingRoute {
  // Takes the messages of one client, and is destroyed when that client has gone.
  using Receiver = std::function<std::optional<Dismissal>(std::string_view message)>;

  std::string path;
  // A larger message, or a longer silence, ends the connection.
  std::size_t message_bytes = 0;
  std::chrono::milliseconds silence{};
  // It and its receivers are called on the network's thread, and must neither wait nor throw.
  std::function<Receiver()> admit;
};

}  // namespace sinew
