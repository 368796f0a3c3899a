#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "proto/address.hpp"
#include "proto/stream.hpp"

namespace sinew::server {

// Where live frames go in another maker's protocol. Each has a thread of its own, which alone calls
// it, so it may be slow: it then gets fewer frames.
class Output {
 public:
  virtual ~Output() = default;
  // That of the frames which follow.
  virtual void set_scene(const proto::StreamScene& scene) = 0;
  virtual void send(const proto::StreamFrame& frame) = 0;
};

class Outputs {
 public:
  explicit Outputs(std::vector<std::unique_ptr<Output>> outputs);
  ~Outputs();

  // It never waits for one.
  void publish(const std::shared_ptr<const proto::StreamScene>& scene, proto::StreamFrame frame);

 private:
  class Lane;
  std::vector<std::unique_ptr<Lane>> lanes_;
};

// Another program that deals with one actor.
struct ActorPeer {
  // Peers without an actor's name serve the actors in order.
  std::string actor;
  proto::Address address;
};

// For each peer, its actor's place in the scene, if they are there.
std::vector<std::optional<std::size_t>> actors_of(std::span<const ActorPeer> peers,
                                                  const proto::StreamScene& scene);

}  // namespace sinew::server
