#pragma once

#include "client/socket_client.hpp"

namespace sinew {

// One connection to /v1/watch.
class WatchClient : public SocketClient {
 public:
  // `query` follows the route, as "?format=json" does.
  explicit WatchClient(const Address& address, std::string_view query = {})
      : SocketClient(address, std::string(kWatchRoute).append(query)) {}
};

}  // namespace sinew
