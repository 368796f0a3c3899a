#include "proto/address.hpp"

#include <algorithm>
#include <boost/asio/ip/address.hpp>
#include <charconv>
#include <stdexcept>

#include "core/text/letters.hpp"
#include "platform/url.hpp"

namespace sinew::proto {
namespace {

[[noreturn]] void refuse_address(std::string_view text, std::string_view cause) {
  throw std::invalid_argument("'" + std::string(text) + "' " + std::string(cause));
}

Address address_in(const platform::Url& url, std::string_view text) {
  if (url.host.empty() || !url.user.empty())
    refuse_address(text, "is not HOST:PORT, such as 127.0.0.1:7420");
  Address address{lower_case(url.host)};
  const std::string port = url.port.value_or(std::to_string(address.port));
  if (std::from_chars(port.data(), port.data() + port.size(), address.port).ec != std::errc())
    refuse_address(text, "needs a port from 0 to 65535 after its host, as in 127.0.0.1:7420");
  return address;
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
  boost::system::error_code no_number;
  const auto number = boost::asio::ip::make_address(host, no_number);
  return no_number ? host == "localhost" : number.is_loopback();
}

Address parse_address(std::string_view text) {
  const platform::Url url = platform::split_url("//" + std::string(text)).value_or(platform::Url());
  return address_in(url.path.empty() && url.query.empty() ? url : platform::Url(), text);
}

std::string ServerLink::target(std::string_view route, std::string_view more) const {
  std::string asked = std::string(more) + (more.empty() || query.empty() ? "" : "&") + query;
  return prefix + std::string(route) + (asked.empty() ? "" : "?") + asked;
}

ServerLink parse_watch_url(std::string_view text) {
  // The query may hold a token.
  const std::string_view shown = text.substr(0, text.find_first_of("?#"));
  const bool has_scheme = shown.find("://") != std::string_view::npos;
  // A take's name is typed into the query with any letters, so that is split leniently.
  const std::string_view asked = text.substr(0, text.find('#'));
  const std::string_view query = asked.substr(std::min(shown.size() + 1, asked.size()));
  const std::optional<platform::Url> url =
      platform::split_url((has_scheme ? "" : "//") + std::string(shown));
  if (!url) {
    refuse_address(shown, "is not HOST:PORT or a URL, such as " + Address().watch_url());
  }
  const std::string scheme = lower_case(url->scheme);
  ServerLink link(address_in(*url, shown));
  link.tls = scheme == "wss" || scheme == "https";
  if (has_scheme && !link.tls && scheme != "ws" && scheme != "http") {
    refuse_address(shown, "must start with ws://, wss://, http:// or https://");
  }
  if (link.tls && !url->port) link.port = 443;
  std::string_view prefix = url->path;
  if (prefix.ends_with('/')) prefix.remove_suffix(1);
  for (const std::string_view route : {kWatchRoute, kIngestRoute, kControlRoute}) {
    if (prefix.ends_with(route)) prefix.remove_suffix(route.size());
  }
  if (prefix.starts_with("/v1") || (!has_scheme && !prefix.empty())) {
    refuse_address(shown, "is not a stream, such as " + Address().watch_url());
  }
  link.prefix = prefix;
  const char* const from_environment = std::getenv("SINEW_TOKEN");
  link.token = platform::percent_encoded(from_environment == nullptr ? "" : from_environment);
  for (const auto& [key, value] : platform::query_items(query)) {
    if (key == "token") {
      link.token = platform::percent_encoded(value);
    } else if (key != "format") {
      link.query += (link.query.empty() ? "" : "&") + platform::percent_encoded(key) + "=";
      link.query += platform::percent_encoded(value);
    }
  }
  // Only ws:// or http:// sends a token to another machine in the clear.
  if (!has_scheme && !link.token.empty() && !link.is_loopback()) link.tls = true;
  return link;
}

}  // namespace sinew::proto
