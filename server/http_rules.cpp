#include "server/http_rules.hpp"

#include <algorithm>
#include <stdexcept>

#include "proto/address.hpp"
#include "proto/control.hpp"

namespace sinew {
namespace {

// A foreign name can be made to resolve to this machine, so matching the Host is not enough.
bool is_own_page(const HttpRequest& request) {
  try {
    return request.origin == "http://" + std::string(request.host) &&
           parse_address(request.host).is_loopback();
  } catch (const std::invalid_argument&) {
    return false;
  }
}

std::string_view query_value(std::string_view query, std::string_view key_and_sign) {
  while (!query.empty()) {
    const std::string_view pair = query.substr(0, query.find('&'));
    if (pair.starts_with(key_and_sign)) return pair.substr(key_and_sign.size());
    query.remove_prefix(std::min(pair.size() + 1, query.size()));
  }
  return {};
}

}  // namespace

std::string_view path_of(std::string_view target) { return target.substr(0, target.find('?')); }

HttpAnswer answer_to(const HttpRequest& request) {
  if (!request.origin.empty() && !is_own_page(request)) {
    return {403, "A page from another origin may not use this server.\n"};
  }
  const std::string_view path = path_of(request.target);
  if (request.is_incoming) {
    return request.asks_for_websocket ? HttpAnswer{} : HttpAnswer{426, "This is a WebSocket.\n"};
  }
  if (path == kControlRoute) {
    if (request.method != "POST") return {405, "Use POST.\n"};
    return {HttpAnswer::kControl};
  }
  if (path != "/healthz" && path != kWatchRoute) {
    return {404, "Not found. This is Sinew; its stream is the WebSocket /v1/watch.\n"};
  }
  if (request.method != "GET" && request.method != "HEAD") return {405, "Use GET.\n"};
  if (path == "/healthz") return {200, "ok\n"};
  if (!request.asks_for_websocket) {
    return {426, "This is a WebSocket. Follow it with sinew watch or sinew-view.\n"};
  }
  const std::string_view query =
      request.target.substr(std::min(path.size() + 1, request.target.size()));
  const std::string_view format = query_value(query, "format=");
  if (!format.empty() && format != "json" && format != "protobuf") {
    return {400, "The format is json or protobuf.\n"};
  }
  return {.json = format == "json", .skins = query_value(query, "skins=") == "true"};
}

}  // namespace sinew
