#pragma once

#include "client/socket_client.hpp"

namespace sinew {

// One connection to /v1/watch.
class WatchClient : public SocketClient {
 public:
  // `query` follows the route, as "?format=json" does.
  explicit WatchClient(const Address& address, const std::string& query = "")
      : SocketClient(address, std::string(kWatchRoute) + query) {}
};

}  // namespace sinew
