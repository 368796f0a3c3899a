#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace sinew {

inline constexpr std::string_view kWatchRoute = "/v1/watch";

// Where a server is.
struct Address {
  // A name or a number; an IPv6 number has no brackets.
  std::string host = "127.0.0.1";
  std::uint16_t port = 7420;

  // "127.0.0.1:7420" or "[::1]:7420".
  std::string text() const;
  std::string watch_url() const;
  // Whether the host can only mean this machine. It asks no name server.
  bool is_loopback() const;
};

// From HOST:PORT, or HOST alone for the usual port. Throws std::invalid_argument.
Address parse_address(std::string_view text);

// The same, with ws:// or http:// before it and /v1/watch after it if the user likes.
Address parse_watch_url(std::string_view url);

}  // namespace sinew
