#pragma once

#include <map>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "server/vmc/avatar.hpp"

// The VMC protocol's OSC messages. Unity's axes begin and end here.
namespace sinew::server {

using Expressions = std::map<std::string, float>;

struct VmcFrame {
  std::span<const Avatar::Bone> bones;
  const Expressions& expressions;
  bool tracked = false;
  double time_s = 0;
  // They are sent as trackers, under their names.
  std::vector<std::pair<std::string, Rigid3>> props;
};

// Bundles that each fit one Ethernet packet.
std::vector<std::string> vmc_datagrams(const VmcFrame& frame);

// What a face or hand tracker has sent.
struct VmcExtras {
  // Those that have been applied, and those that wait for it.
  Expressions expressions, coming;
  std::map<std::string, Quat> rotations;
};

// Skips what it does not know or cannot read. True if anything was taken.
bool read_vmc(std::span<char> datagram, VmcExtras& extras);

}  // namespace sinew::server
