#include "server/access/access.hpp"

#include <algorithm>

#include "platform/url.hpp"
#include "proto/messages.hpp"

namespace sinew::server {

double unix_seconds() {
  return std::chrono::duration<double>(std::chrono::system_clock::now().time_since_epoch()).count();
}

v1::Access full_access() {
  v1::Access access;
  for (const std::string_view right : kRights) access.add_rights(std::string(right));
  access.set_live(true);
  access.set_all_takes(true);
  access.set_all_characters(true);
  return access;
}

bool has_right(const v1::Access& access, std::string_view right) {
  return std::ranges::count(access.rights(), right) > 0;
}

bool covers_take(const v1::Access& access, std::string_view take) {
  return access.all_takes() || std::ranges::count(access.takes(), take) > 0;
}

std::string present_name(const v1::Access& access, const std::string& take) {
  if (covers_take(access, take)) return take;
  for (int i = 0; i < std::min(access.takes_size(), access.takes_shared_as_size()); ++i) {
    if (access.takes_shared_as(i) == take) return access.takes(i);
  }
  return take;
}

bool has_expired(const v1::Access& access) {
  return access.expires_unix_s() != 0 && unix_seconds() >= access.expires_unix_s();
}

void require_right(const v1::Access& access, std::string_view right) {
  if (has_right(access, right)) return;
  throw HttpError(403, "This needs the right `" + std::string(right) + "`, which the token lacks.");
}

void require_take(const v1::Access& access, std::string_view take) {
  if (!covers_take(access, take)) throw HttpError(403, "The token is not for this take.");
}

void require_take(const v1::Access& access, std::string_view take, double started_unix_s) {
  require_take(access, take);
  if (access.all_takes() || std::ranges::count(access.takes_started_unix_s(), started_unix_s) > 0)
    return;
  throw HttpError(403, "The token is not for this take.");
}

void require_live(const v1::Access& access) {
  if (!access.live()) throw HttpError(403, "The token is not for the live capture.");
}

std::string link_to(std::string_view server_url, const std::string& token,
                    const v1::Access& access) {
  if (server_url.ends_with('/')) server_url.remove_suffix(1);
  std::string link = std::string(server_url) + "/?token=" + token;
  if (access.live()) return link;
  if (access.takes().empty()) return link + "&review=true";
  link += "&take=" + platform::percent_encoded(access.takes(0)) + "&loop=true";
  if (access.characters().empty()) return link;
  return link + "&character=" + platform::percent_encoded(access.characters(0));
}

HttpAnswer answer_with(const google::protobuf::Message& message, const HttpRequest& request) {
  if (wants_json(request, true)) return {200, proto::message_as_json(message) + '\n', kJsonType};
  return {200, message.SerializeAsString(), kProtobufType};
}

}  // namespace sinew::server
