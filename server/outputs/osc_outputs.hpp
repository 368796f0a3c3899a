#pragma once

#include <array>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "server/outputs/output.hpp"

namespace sinew::server {

// These throw std::runtime_error if an address cannot be used.

// An actor's character, their face and every prop, by the VMC protocol.
std::unique_ptr<Output> open_vmc_output(std::vector<ActorPeer> receivers, bool normalised);

inline constexpr std::array<std::string_view, 6> kVrchatTrackers{"hips",  "feet",   "chest",
                                                                 "knees", "elbows", "head"};

// Those parts of the actor's own body, as VRChat's OSC trackers. With no parts, all of them.
std::unique_ptr<Output> open_vrchat_output(std::vector<ActorPeer> receivers,
                                           const std::vector<std::string>& parts);

}  // namespace sinew::server
