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

}  // namespace

std::string Address::text() const {
  const bool is_ipv6 = host.find(':') != std::string::npos;
  return (is_ipv6 ? "[" + host + "]" : host) + ":" + std::to_string(port);
}

std::string Address::watch_url() const { return "ws://" + text() + std::string(kWatchRoute); }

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

Address parse_watch_url(std::string_view url) {
  std::string_view rest = url;
  if (const std::size_t end = url.find("://"); end != std::string_view::npos) {
    const std::string scheme = lower_case(url.substr(0, end));
    if (scheme != "ws" && scheme != "http") refuse_address(url, "must start with ws:// or http://");
    rest.remove_prefix(end + 3);
  }
  // The form of the messages is the client's business, so a query that chooses one is dropped.
  rest = rest.substr(0, rest.find('?'));
  if (rest.ends_with('/')) rest.remove_suffix(1);
  if (rest.ends_with(kWatchRoute)) rest.remove_suffix(kWatchRoute.size());
  if (rest.find('/') != std::string_view::npos) {
    refuse_address(url, "is not a stream, such as " + Address().watch_url());
  }
  return parse_address(rest);
}

}  // namespace sinew
