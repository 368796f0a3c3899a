#pragma once

#include <memory>
#include <string>
#include <vector>

#include "pipeline/live/live_pipeline.hpp"
#include "proto/address.hpp"
#include "proto/stream.hpp"

namespace sinew::server {

struct VmcSetup {
  struct Peer {
    // Peers without an actor's name serve the actors in order.
    std::string actor;
    proto::Address address;
  };

  // Where poses go, and where faces and fingers arrive.
  std::vector<Peer> receivers, inputs;
  bool normalised = false;
  // The hosts that inputs listen to, or "any". Only an input on loopback can do without.
  std::vector<std::string> senders;
};

// The server's VMC traffic. It never waits, and is for one thread.
class VmcLinks {
 public:
  // Throws if an address cannot be used.
  explicit VmcLinks(const VmcSetup& setup);
  ~VmcLinks();

  void set_cast(const std::vector<pipeline::DrivingActor>& cast);

  // Adds the faces and fingers that have arrived. The frame's actors are in the cast's order.
  void merge(proto::StreamFrame& frame);
  void send(const proto::StreamFrame& frame);

 private:
  struct Link;

  bool normalised_;
  bool hears_anyone_;
  std::vector<std::unique_ptr<Link>> receivers_, inputs_;
};

}  // namespace sinew::server
