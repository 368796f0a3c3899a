#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace sinew::platform {

// Each part is still percent-coded. An IPv6 host has no brackets.
struct Url {
  std::string scheme, user, host;
  // Nothing without a colon after the host.
  std::optional<std::string> port;
  std::string path, query;
};

// Nothing if it is no URL by RFC 3986. One without a scheme starts with "//".
std::optional<Url> split_url(std::string_view text);

// For one part of a URL's path or query.
std::string percent_encoded(std::string_view text);
std::string percent_decoded(std::string_view text);

// The keys and values of a query such as "a=1&b=2", decoded.
std::vector<std::pair<std::string, std::string>> query_items(std::string_view query);
// The first value of a key.
std::optional<std::string> query_value(std::string_view query, std::string_view key);

}  // namespace sinew::platform
