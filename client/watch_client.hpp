#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>

#include "proto/address.hpp"

namespace sinew {

// No stream could be opened, or it broke. The message is one line, and names the address.
class ConnectionError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// The server stopped, and said so first.
class StreamEnded : public ConnectionError {
 public:
  using ConnectionError::ConnectionError;
};

// One connection to /v1/watch. It has no thread: it connects and reads within receive().
class WatchClient {
 public:
  // `query` follows the route, as "?format=json" does.
  explicit WatchClient(const Address& address, const std::string& query = "");
  ~WatchClient();

  // The next message, or nothing if none came in time. Throws ConnectionError.
  std::optional<std::string> receive(std::chrono::milliseconds patience);

 private:
  class Link;
  std::unique_ptr<Link> link_;
};

}  // namespace sinew
