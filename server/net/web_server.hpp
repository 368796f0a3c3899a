#pragma once

#include <filesystem>
#include <vector>

#include "server/net/http.hpp"

namespace sinew::server {

struct WebLimits {
  // Viewers and requests together. One more is answered with 503.
  std::size_t connections = 2048;
  // From connecting until the request has come, TLS included.
  std::chrono::milliseconds handshake{5000};
  // Of a request's header, of its body, and of a message from a viewer.
  std::size_t message_bytes = 16384;
};

struct Listening {
  Listening(proto::Address where = {}) : address(std::move(where)) {}

  proto::Address address;
  WebLimits limits;
  // Both PEM files, or neither.
  std::filesystem::path certificate, private_key;
  // Every request is checked for a token. Without this, the address must be loopback.
  bool guarded = false;
  // Without this or a certificate, the address must be loopback too.
  bool allows_no_tls = false;
  // Beside the server's own, as in "https://review.example.com".
  std::vector<std::string> allowed_origins;

  // Throws std::invalid_argument if it would let anyone in, or show tokens to the network.
  void check() const;
};

// HTTP and WebSocket, with or without TLS: one thread for the network, and a few for work that
// waits.
class WebServer {
 public:
  using Task = std::function<void()>;

  // Takes the port at once; whoever connects waits for start(). Throws if it cannot.
  explicit WebServer(const Listening& listening);
  ~WebServer();

  // With the port that was picked, if 0 was asked for.
  const proto::Address& address() const;

  // `respond` is called on the threads that may wait.
  void start(Responder respond);
  // Ends its threads, and tells each WebSocket that the server stops. The destructor calls it.
  void stop();

  // Any thread may call these. The first two run a task on the network's thread.
  void post(Task task);
  void post_after(double seconds, Task task);
  void offload(Task task);

 private:
  class Hub;
  std::unique_ptr<Hub> hub_;
};

}  // namespace sinew::server
