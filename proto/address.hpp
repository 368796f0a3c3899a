#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace sinew::proto {

inline constexpr std::string_view kWatchRoute = "/v1/watch";
inline constexpr std::string_view kIngestRoute = "/v1/ingest";
inline constexpr std::string_view kControlRoute = "/v1/control";
inline constexpr std::string_view kDeskRoute = "/v1/desk";
inline constexpr std::string_view kDocumentRoute = "/v1/document";
inline constexpr std::string_view kUploadsRoute = "/v1/uploads";

// Where a server is.
struct Address {
  // A name or a number; an IPv6 number has no brackets.
  std::string host = "127.0.0.1";
  std::uint16_t port = 7420;

  // "127.0.0.1:7420" or "[::1]:7420".
  std::string text() const;
  std::string watch_url(bool tls = false) const;
  // Whether the host can only mean this machine. It asks no name server.
  bool is_loopback() const;
};

// From HOST:PORT, or HOST alone for the usual port. Throws std::invalid_argument.
Address parse_address(std::string_view text);

// A server as a client reaches it.
struct ServerLink : Address {
  ServerLink(Address address = {}) : Address(std::move(address)) {}

  bool tls = false;
  // What a proxy has before the routes, such as "/sinew"; else empty.
  std::string prefix;
  // Both are as in a URL. The query is without the token and the format.
  std::string token;
  std::string query;

  // The path and query for a route. `more` is like the query, and comes before it.
  std::string target(std::string_view route, std::string_view more = {}) const;
};

// From HOST:PORT or a ws, wss, http or https URL, which may end in a route of the server's. With no
// token in it, the environment's SINEW_TOKEN is taken. HOST:PORT means TLS if a token
// would leave this machine. Throws std::invalid_argument.
ServerLink parse_watch_url(std::string_view text);

}  // namespace sinew::proto
