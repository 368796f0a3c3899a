#pragma once

#include "server/net/http.hpp"
#include "server/notice_board.hpp"
#include "server/relay/nats_options.hpp"
#include "server/stream/packet.hpp"

namespace sinew::server {

// A server's side of NATS: it publishes the stream, and answers gateways. It only dials out.
class Uplink final : public StreamSink {
 public:
  // Throws for options that can never work. A connection that fails is told to the board.
  Uplink(const NatsOptions& options, Responder routes, NoticeBoard& board);
  ~Uplink() override;

  void start();
  // Once this returns, `routes` is no longer called.
  void stop();

  void post(Topic topic, SharedPacket packet) override;
  void publish(FramePacket frame) override;

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace sinew::server
