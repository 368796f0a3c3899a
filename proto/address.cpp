#include "proto/address.hpp"

#include <arpa/inet.h>

#include <algorithm>
#include <charconv>
#include <stdexcept>

#include "core/text/letters.hpp"

namespace sinew {
namespace {

[[noreturn]] void refuse_address(std::string_view text, std::string_view cause) {
  throw std::invalid_argument("'" + std::string(text) + "' " + std::string(cause));
}

std::string_view take_pair(std::string_view& query) {
  const std::string_view pair = query.substr(0, query.find('&'));
  query.remove_prefix(std::min(pair.size() + 1, query.size()));
  return pair;
}

}  // namespace

std::string Address::text() const {
  const bool is_ipv6 = host.find(':') != std::string::npos;
  return (is_ipv6 ? "[" + host + "]" : host) + ":" + std::to_string(port);
}

std::string Address::watch_url(bool tls) const {
  return (tls ? "wss://" : "ws://") + text() + std::string(kWatchRoute);
}

bool Address::is_loopback() const {
  in_addr v4{};
  in6_addr v6{};
  if (inet_pton(AF_INET, host.c_str(), &v4) == 1) return ntohl(v4.s_addr) >> 24 == IN_LOOPBACKNET;
  if (inet_pton(AF_INET6, host.c_str(), &v6) == 1) return IN6_IS_ADDR_LOOPBACK(&v6);
  return host == "localhost";
}

Address parse_address(std::string_view text) {
  const bool bracketed = text.starts_with('[') && text.find(']') != std::string_view::npos;
  const std::size_t host_end = bracketed ? text.find(']') + 1 : text.find(':');
  Address address{lower_case(bracketed ? text.substr(1, host_end - 2) : text.substr(0, host_end))};
  const auto fits_a_host = [](unsigned char letter) {
    return std::isalnum(letter) != 0 || letter == '.' || letter == '-' || letter == '_' ||
           letter == ':';
  };
  if (address.host.empty() || !std::ranges::all_of(address.host, fits_a_host)) {
    refuse_address(text, "is not HOST:PORT, such as 127.0.0.1:7420");
  }
  if (host_end >= text.size()) return address;
  const std::string_view port = text.substr(host_end + 1);
  const auto [end, error] = std::from_chars(port.data(), port.data() + port.size(), address.port);
  if (text[host_end] != ':' || error != std::errc() || end != port.data() + port.size()) {
    refuse_address(text, "needs a port from 0 to 65535 after its host, as in 127.0.0.1:7420");
  }
  return address;
}

std::string ServerLink::target(std::string_view route, std::string_view more) const {
  std::string asked = std::string(more) + (more.empty() || query.empty() ? "" : "&") + query;
  return prefix + std::string(route) + (asked.empty() ? "" : "?") + asked;
}

ServerLink parse_watch_url(std::string_view url) {
  std::string_view rest = url.substr(0, url.find('#'));
  const std::string_view shown = rest.substr(0, rest.find('?'));
  if (std::ranges::any_of(rest, [](unsigned char letter) { return letter <= ' '; })) {
    refuse_address(shown, "has a blank in it; write a space as %20");
  }
  std::string_view query = rest.substr(std::min(shown.size() + 1, rest.size()));
  rest = shown;
  std::string scheme;
  if (const std::size_t end = rest.find("://"); end != std::string_view::npos) {
    scheme = lower_case(rest.substr(0, end));
    rest.remove_prefix(end + 3);
  }
  const bool tls = scheme == "wss" || scheme == "https";
  if (!tls && !scheme.empty() && scheme != "ws" && scheme != "http") {
    refuse_address(shown, "must start with ws://, wss://, http:// or https://");
  }
  if (rest.ends_with('/')) rest.remove_suffix(1);
  for (const std::string_view route : {kWatchRoute, kIngestRoute, kControlRoute}) {
    if (rest.ends_with(route)) rest.remove_suffix(route.size());
  }
  const std::string_view place = rest.substr(0, rest.find('/'));
  ServerLink link(parse_address(place));
  link.tls = tls;
  link.prefix = rest.substr(place.size());
  if (link.prefix.starts_with("/v1") || (scheme.empty() && !link.prefix.empty())) {
    refuse_address(shown, "is not a stream, such as " + Address().watch_url());
  }
  if (tls && (place.ends_with(']') || place.find(':') == std::string_view::npos)) link.port = 443;
  const char* const from_environment = std::getenv("SINEW_TOKEN");
  link.token = percent_encoded(from_environment == nullptr ? "" : from_environment);
  while (!query.empty()) {
    const std::string_view pair = take_pair(query);
    if (pair.starts_with("token=")) {
      link.token = pair.substr(pair.find('=') + 1);
    } else if (!pair.starts_with("format=")) {
      link.query.append(link.query.empty() ? "" : "&").append(pair);
    }
  }
  return link;
}

std::string percent_encoded(std::string_view text) {
  constexpr std::string_view kDigits = "0123456789ABCDEF";
  std::string encoded;
  for (const unsigned char letter : text) {
    if ((letter < 128 && std::isalnum(letter) != 0) || letter == '-' || letter == '_' ||
        letter == '.') {
      encoded += static_cast<char>(letter);
    } else {
      encoded += {'%', kDigits[letter / 16], kDigits[letter % 16]};
    }
  }
  return encoded;
}

std::string percent_decoded(std::string_view text) {
  std::string decoded;
  for (std::size_t i = 0; i < text.size(); ++i) {
    unsigned char code = 0;
    const char* const digits = &text[i] + 1;
    const bool coded = text[i] == '%' && i + 2 < text.size() &&
                       std::from_chars(digits, digits + 2, code, 16).ptr == digits + 2;
    decoded += coded ? static_cast<char>(code) : text[i];
    if (coded) i += 2;
  }
  return decoded;
}

std::optional<std::string> query_value(std::string_view query, std::string_view key) {
  while (!query.empty()) {
    std::string pair(take_pair(query));
    if (!pair.starts_with(std::string(key) + "=")) continue;
    std::ranges::replace(pair, '+', ' ');
    return percent_decoded(pair.substr(key.size() + 1));
  }
  return std::nullopt;
}

}  // namespace sinew
