#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <string>

#include "proto/address.hpp"
#include "proto/stream.hpp"
#include "server/http_rules.hpp"
#include "server/incoming_route.hpp"

namespace sinew {

struct WebLimits {
  // Viewers and requests together. One more is answered with 503.
  std::size_t connections = 2048;
  // From connecting until the request is answered.
  std::chrono::milliseconds handshake{5000};
  // Of a request's header, of its body, and of a message from a viewer.
  std::size_t message_bytes = 16384;
};

// HTTP and WebSocket, on a thread of its own.
class WebServer {
 public:
  // Takes the port at once; whoever connects waits for start(). Throws if the address is in use,
  // or is not loopback.
  explicit WebServer(const Address& address, const WebLimits& limits = {});
  // Tells the viewers that the stream has ended.
  ~WebServer();

  // With the port that was picked, if 0 was asked for.
  const Address& address() const;

  // Call it before start(). It answers the body of each POST to /v1/control, one at a time and on a
  // thread of its own.
  void on_control(std::function<HttpAnswer(const std::string& body)> obey);

  // Each viewer gets the scene first, and has at most `backlog` frames waiting for it.
  void start(StreamScene scene, std::size_t backlog);

  // The scene of the frames that are published after it. Any thread may call this and the next.
  void set_scene(StreamScene scene);
  // An encoded status, which each viewer gets at once or on joining.
  void set_status(std::string status);

  // Replaces any of the same path. Any thread may call it, before or after start().
  void add_route(IncomingRoute route);

  // Sends an encoded frame to every viewer. It never waits for one, and any thread may call it.
  void publish(std::string frame);

 private:
  class Hub;
  std::unique_ptr<Hub> hub_;
};

}  // namespace sinew
