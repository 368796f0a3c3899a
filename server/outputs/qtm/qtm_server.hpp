#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "server/outputs/output.hpp"

namespace sinew::server {

struct QtmOutputSetup {
  // Of the little-endian port, which clients find by adding 1 to the one that they are given.
  proto::Address address;
  // Addresses, or networks such as 192.168.1.0/24. Beyond loopback it needs some.
  std::vector<std::string> allowed;
  // Skeletons are the characters', and not the actors' own.
  bool characters = false;
  // 0 for none.
  std::uint16_t discovery_port = 22226;
};

// Serves Qualisys's real-time protocol. It takes its port at once, and throws if it cannot.
std::unique_ptr<Output> open_qtm_output(const QtmOutputSetup& setup);

}  // namespace sinew::server
