#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>

#include "proto/address.hpp"

namespace sinew::client {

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

struct HttpReply {
  int status = 0;
  std::string body;

  // The status, and the server's reason if that is one short line.
  std::string summary() const;
};

// GET, or POST if there is a body. The route may have a query. Throws ConnectionError.
HttpReply http_request(const proto::ServerLink& server, std::string_view route,
                       const std::string& body = {});

// One WebSocket to a server. It has no thread: it connects within receive().
class SocketClient {
 public:
  // `query` is as in ServerLink::target().
  SocketClient(const proto::ServerLink& server, std::string_view route,
               std::string_view query = {});
  virtual ~SocketClient();

  // The next message, or nothing if none came in time. Throws ConnectionError.
  virtual std::optional<std::string> receive(std::chrono::milliseconds patience);

  bool is_open() const;
  // Once it is open. Throws ConnectionError, also if the server takes nothing for seconds.
  void send(std::string message);

 private:
  class Link;
  std::unique_ptr<Link> link_;
};

}  // namespace sinew::client
