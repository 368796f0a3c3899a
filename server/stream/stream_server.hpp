#pragma once

#include "server/metrics.hpp"
#include "server/net/web_server.hpp"
#include "server/stream/incoming_route.hpp"
#include "server/stream/packet.hpp"

namespace sinew::server {

// What clients connect to, at a server and at a gateway alike. It serves the WebSockets, /healthz
// and /metrics itself, and passes other requests on to a server.
class StreamServer final : public StreamSink {
 public:
  // Takes the port at once, and throws as WebServer does.
  explicit StreamServer(const Listening& listening);
  ~StreamServer() override;

  const proto::Address& address() const;
  std::string url() const;
  Metrics& metrics();

  // `routes` answers /v1/access and /healthz too.
  void start(Responder routes);

  // Once this returns, `routes` is no longer called.
  void stop();

  // Replaces any of the same path. Any thread may call it, before or after start().
  void add_route(IncomingRoute route);

  void post(Topic topic, SharedPacket packet) override;
  void publish(FramePacket frame) override;
  // As in Subscribers. Any thread may call it.
  void ease_off();

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace sinew::server
