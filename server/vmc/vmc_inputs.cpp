#include "server/vmc/vmc_inputs.hpp"

#include <utility>

#include "server/net/sockets.hpp"
#include "server/vmc/messages.hpp"

namespace sinew::server {

struct VmcInputs::Link {
  Link(const proto::Address& address, std::span<const std::string> senders)
      : socket(address, senders, "--vmc-in", "--vmc-from") {}

  UdpSocket socket;
  // Both are set while the actor is in the cast.
  std::size_t actor = 0;
  std::optional<Avatar> avatar;
  VmcExtras extras;
  double heard_s = 0;
};

VmcInputs::VmcInputs(VmcInputSetup setup) : setup_(std::move(setup)) {
  for (const ActorPeer& peer : setup_.inputs)
    links_.push_back(std::make_unique<Link>(peer.address, setup_.senders));
}

VmcInputs::~VmcInputs() = default;

void VmcInputs::set_scene(const proto::StreamScene& scene) {
  const std::vector<std::optional<std::size_t>> actors = actors_of(setup_.inputs, scene);
  for (std::size_t i = 0; i < links_.size(); ++i) {
    links_[i]->actor = actors[i].value_or(0);
    links_[i]->avatar.reset();
    if (actors[i])
      links_[i]->avatar.emplace(*scene.actors[*actors[i]].character, setup_.normalised);
  }
}

void VmcInputs::merge(proto::StreamFrame& frame) {
  // A flood must not hold up the frame, and a tracker that has stopped must not freeze the face.
  constexpr int kMostDatagramsAFrame = 256;
  constexpr double kSilenceS = 1;
  for (const auto& link : links_) {
    for (int count = 0; count < kMostDatagramsAFrame; ++count) {
      const auto datagram = link->socket.receive();
      if (!datagram) break;
      if (!datagram->from_peer) continue;
      if (read_vmc(datagram->bytes, link->extras)) link->heard_s = frame.time_s;
    }
    if (frame.time_s - link->heard_s > kSilenceS) {
      link->extras.rotations.clear();
      for (auto& [name, weight] : link->extras.expressions) weight = 0;
    }
    if (!link->avatar) continue;
    proto::StreamFrame::Actor& actor = frame.actors[link->actor];
    actor.expressions.insert(link->extras.expressions.begin(), link->extras.expressions.end());
    if (!actor.character_pose) continue;
    for (const auto& [name, rotation] : link->extras.rotations) {
      link->avatar->bend_finger(name, rotation, *actor.character_pose);
    }
  }
}

}  // namespace sinew::server
