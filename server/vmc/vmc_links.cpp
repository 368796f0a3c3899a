#include "server/vmc/vmc_links.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "server/net/sockets.hpp"
#include "server/vmc/messages.hpp"

namespace sinew::server {

struct VmcLinks::Link {
  Link(const VmcSetup::Peer& peer, UdpSocket::Role role)
      : actor_name(peer.actor), socket(peer.address, role) {}

  std::string actor_name;
  UdpSocket socket;
  // Both are set while the actor is in the cast.
  std::size_t actor = 0;
  std::optional<Avatar> avatar;
  VmcExtras extras;
  double heard_s = 0;
};

VmcLinks::VmcLinks(const VmcSetup& setup)
    : normalised_(setup.normalised), hears_anyone_(std::ranges::count(setup.senders, "any") > 0) {
  for (const VmcSetup::Peer& peer : setup.receivers) {
    receivers_.push_back(std::make_unique<Link>(peer, UdpSocket::Role::kSend));
  }
  for (const VmcSetup::Peer& peer : setup.inputs) {
    if (setup.senders.empty() && !peer.address.is_loopback()) {
      throw std::invalid_argument(fmt::format(
          "--vmc-in {} is not a loopback address, so name who may send with --vmc-from HOST",
          peer.address.text()));
    }
    inputs_.push_back(std::make_unique<Link>(peer, UdpSocket::Role::kReceive));
    if (hears_anyone_) continue;
    for (const std::string& host : setup.senders) inputs_.back()->socket.add_sender(host);
  }
}

VmcLinks::~VmcLinks() = default;

void VmcLinks::set_cast(const std::vector<pipeline::DrivingActor>& cast) {
  for (const auto* links : {&receivers_, &inputs_}) {
    std::size_t unnamed = 0;
    for (const auto& link : *links) {
      const auto named = std::ranges::find_if(cast, [&](const pipeline::DrivingActor& member) {
        return member.actor.name == link->actor_name;
      });
      link->actor = link->actor_name.empty() ? unnamed++ : named - cast.begin();
      link->avatar.reset();
      if (link->actor < cast.size())
        link->avatar.emplace(*cast[link->actor].character, normalised_);
    }
  }
}

void VmcLinks::merge(proto::StreamFrame& frame) {
  // A flood must not hold up the frame, and a tracker that has stopped must not freeze the face.
  constexpr int kMostDatagramsAFrame = 256;
  constexpr double kSilenceS = 1;
  for (const auto& link : inputs_) {
    for (int count = 0; count < kMostDatagramsAFrame; ++count) {
      const auto datagram = link->socket.receive();
      if (!datagram) break;
      if (!hears_anyone_ && !datagram->from_peer) continue;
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

void VmcLinks::send(const proto::StreamFrame& frame) {
  for (const auto& link : receivers_) {
    if (!link->avatar) continue;
    const proto::StreamFrame::Actor& actor = frame.actors[link->actor];
    VmcFrame sent{{}, actor.expressions, actor.tracked, frame.time_s};
    if (actor.character_pose) sent.bones = link->avatar->bones_in(*actor.character_pose);
    for (const std::string& datagram : vmc_datagrams(sent)) link->socket.send(datagram);
  }
}

}  // namespace sinew::server
