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

// The server will not have what was sent, now or later.
class Refused : public ConnectionError {
 public:
  using ConnectionError::ConnectionError;
};

// One WebSocket to a server. It has no thread: it connects within receive().
class SocketClient {
 public:
  SocketClient(const Address& address, std::string target);
  ~SocketClient();

  // The next message, or nothing if none came in time. Throws ConnectionError.
  std::optional<std::string> receive(std::chrono::milliseconds patience);

  bool is_open() const;
  // Once it is open. Throws ConnectionError, also if the server takes nothing for seconds.
  void send(std::string message);

 private:
  class Link;
  std::unique_ptr<Link> link_;
};

}  // namespace sinew
