#pragma once

#include "server/inputs/marker_feed.hpp"

// The systems whose markers can be fed in. Both connect at once, and throw std::runtime_error.
namespace sinew::server {

inline constexpr std::uint16_t kNatNetPort = 1510;
// QTM's little-endian one.
inline constexpr std::uint16_t kQtmPort = 22223;

std::unique_ptr<MarkerFeed> open_natnet(const proto::Address& motive);
std::unique_ptr<MarkerFeed> open_qtm(const proto::Address& address);

}  // namespace sinew::server
