#include "platform/url.hpp"

#include <uriparser/Uri.h>

#include <memory>

namespace sinew::platform {

std::optional<Url> split_url(std::string_view text) {
  UriUriA uri{};
  if (uriParseSingleUriExA(&uri, text.begin(), text.end(), nullptr) != URI_SUCCESS)
    return std::nullopt;
  const std::unique_ptr<UriUriA, void (*)(UriUriA*)> owner(&uri, uriFreeUriMembersA);
  const auto part = [](const UriTextRangeA& range) {
    return std::string(range.first, range.afterLast);
  };
  Url url{part(uri.scheme), part(uri.userInfo), part(uri.hostText), {}, {}, part(uri.query)};
  if (uri.portText.first != nullptr) url.port = part(uri.portText);
  for (const UriPathSegmentA* step = uri.pathHead; step != nullptr; step = step->next)
    url.path += "/" + part(step->text);
  return url;
}

std::string percent_encoded(std::string_view text) {
  std::string coded(3 * text.size() + 1, '\0');
  coded.resize(uriEscapeExA(text.begin(), text.end(), coded.data(), URI_FALSE, URI_FALSE) -
               coded.data());
  return coded;
}

std::string percent_decoded(std::string_view text) {
  std::string plain(text);
  plain.resize(uriUnescapeInPlaceExA(plain.data(), URI_FALSE, URI_BR_DONT_TOUCH) - plain.data());
  return plain;
}

std::vector<std::pair<std::string, std::string>> query_items(std::string_view query) {
  UriQueryListA* first = nullptr;
  if (uriDissectQueryMallocA(&first, nullptr, query.begin(), query.end()) != URI_SUCCESS) return {};
  const std::unique_ptr<UriQueryListA, void (*)(UriQueryListA*)> owner(first, uriFreeQueryListA);
  std::vector<std::pair<std::string, std::string>> items;
  for (const UriQueryListA* item = first; item != nullptr; item = item->next) {
    if (item->value != nullptr) items.emplace_back(item->key, item->value);
  }
  return items;
}

std::optional<std::string> query_value(std::string_view query, std::string_view key) {
  for (auto& [name, value] : query_items(query)) {
    if (name == key) return std::move(value);
  }
  return std::nullopt;
}

}  // namespace sinew::platform
