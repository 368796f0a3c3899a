#include "formats/text/toml_depth.hpp"

#include <algorithm>

namespace sinew::formats {
namespace {

constexpr int kMostKeyParts = 16;

}  // namespace

std::size_t end_of_quoted(std::string_view text, std::size_t start) {
  const char mark = text[start];
  if (mark == '#') return std::min(text.find('\n', start), text.size()) - 1;
  const std::string_view triple = mark == '"' ? R"(""")" : "'''";
  const std::string_view quote = triple.substr(0, text.substr(start).starts_with(triple) ? 3 : 1);
  std::size_t at = start + quote.size();
  while (at < text.size() && !text.substr(at).starts_with(quote))
    at += mark == '"' && text[at] == '\\' ? 2 : 1;
  // A long string may end in quotes of its own.
  return quote.size() == 1 ? at : std::min(text.find_first_not_of(mark, at), text.size()) - 1;
}

toml::table parse_toml(std::string_view text) {
  int parts = 1;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char letter = text[at];
    if (letter == '#' || letter == '"' || letter == '\'') at = end_of_quoted(text, at);
    if (letter == '=' || letter == ',' || letter == '\n') parts = 1;
    if (letter != '.' || ++parts <= kMostKeyParts) continue;
    const auto line =
        static_cast<toml::source_index>(1 + std::ranges::count(text.substr(0, at), '\n'));
    throw toml::parse_error("a key has at most 16 parts", toml::source_position{line, 1});
  }
  return toml::parse(text);
}

}  // namespace sinew::formats
