#pragma once

#include "client/socket_client.hpp"

namespace sinew::client {

// One connection to /v1/watch.
class WatchClient : public SocketClient {
 public:
  // `query` is such as "format=json".
  explicit WatchClient(const proto::ServerLink& server, std::string_view query = {})
      : SocketClient(server, proto::kWatchRoute, query), place_(server.text()) {}

  // It skips the server's heartbeats, and throws ConnectionError if they stop.
  std::optional<std::string> receive(std::chrono::milliseconds patience) override {
    constexpr std::chrono::seconds kLongestSilence{30};
    const auto asked = std::chrono::steady_clock::now();
    while (true) {
      std::optional<std::string> message = SocketClient::receive(patience);
      const auto waited = std::chrono::steady_clock::now() - asked;
      silence_ = message ? std::chrono::nanoseconds(0) : silence_ + waited;
      if (silence_ > kLongestSilence) throw ConnectionError(place_ + " has fallen silent");
      if (!message || (!message->empty() && *message != "{}")) return message;
      if (waited > patience) return std::nullopt;
    }
  }

 private:
  std::string place_;
  std::chrono::steady_clock::duration silence_{};
};

}  // namespace sinew::client
