#pragma once

#include "server/relay/nats_options.hpp"
#include "server/web/web_server.hpp"

namespace sinew {

// Serves viewers from a stage that it reaches through NATS. It keeps nothing of its own: the stage
// checks each token, and has the takes.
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

}  // namespace sinew
