#pragma once

#include "server/net/web_server.hpp"
#include "server/relay/nats_options.hpp"

namespace sinew::server {

// Serves viewers from a server that it reaches through NATS. It keeps nothing of its own: the
// server checks each token, and has the takes.
class Gateway {
 public:
  // It serves from when this returns. Throws as WebServer does.
  Gateway(Listening listening, const NatsOptions& nats);
  ~Gateway();

  std::string url() const;

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace sinew::server
