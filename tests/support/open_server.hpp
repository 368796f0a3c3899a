#pragma once

#include "server/access/gate.hpp"
#include "server/stream/stream_server.hpp"
#include "tests/support/namespaces.hpp"

namespace sinew::test {

// A stream with no server behind it, which lets everyone in.
class OpenServer {
 public:
  explicit OpenServer(const Address& address, const WebLimits& limits = {})
      : server_(listening(address, limits)) {}

  const Address& address() const { return server_.address(); }
  void add_route(IncomingRoute route) { server_.add_route(std::move(route)); }
  void post(Topic topic, SharedPacket packet) { server_.post(topic, std::move(packet)); }
  void publish(FramePacket frame) { server_.publish(std::move(frame)); }

  void set_scene(const StreamScene& scene) {
    post(kSceneTopic, std::make_shared<Packet>(encode(scene)));
  }
  void show(std::string frame) { publish({std::make_shared<Packet>(std::move(frame))}); }

  void start(const StreamScene& scene) {
    set_scene(scene);
    server_.start([this](const HttpRequest& request) {
      return gate_.answer(request, [](const v1::Access&) { return HttpAnswer{404}; });
    });
  }

 private:
  static Listening listening(const Address& address, const WebLimits& limits) {
    Listening made(address);
    made.limits = limits;
    return made;
  }

  Gate gate_{Entrance()};
  StreamServer server_;
};

}  // namespace sinew::test
