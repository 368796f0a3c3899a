#pragma once

#include <memory>
#include <string>
#include <vector>

#include "server/outputs/output.hpp"

namespace sinew::server {

struct VmcInputSetup {
  // Where faces and fingers arrive.
  std::vector<ActorPeer> inputs;
  // The hosts that they listen to, or "any". Only an input on loopback can do without.
  std::vector<std::string> senders;
  bool normalised = false;
};

// It never waits, and is for one thread.
class VmcInputs {
 public:
  // Throws if an address cannot be used.
  explicit VmcInputs(VmcInputSetup setup);
  ~VmcInputs();

  void set_scene(const proto::StreamScene& scene);
  // Adds the faces and fingers that have arrived. The frame's actors are in the scene's order.
  void merge(proto::StreamFrame& frame);

 private:
  struct Link;

  VmcInputSetup setup_;
  std::vector<std::unique_ptr<Link>> links_;
};

}  // namespace sinew::server
