#include <charconv>

#include "formats/character/gltf/document.hpp"
#include "formats/character/model.hpp"
#include "formats/character/side_file.hpp"
#include "formats/file.hpp"
#include "formats/text/base64.hpp"
#include "formats/text/words.hpp"

namespace sinew {
namespace {

std::string without_percent_codes(std::string_view text) {
  std::string plain;
  for (std::size_t i = 0; i < text.size(); ++i) {
    unsigned code = 0;
    const bool coded =
        text[i] == '%' && i + 2 < text.size() &&
        std::from_chars(&text[i + 1], &text[i + 1] + 2, code, 16).ptr == &text[i + 1] + 2;
    plain += coded ? static_cast<char>(code) : text[i];
    if (coded) i += 2;
  }
  return plain;
}

}  // namespace

std::string read_uri(const JsonField& uri, const std::filesystem::path& gltf) {
  const std::string text = uri.text();
  if (text.starts_with("data:")) {
    constexpr std::string_view kMark = ";base64,";
    const std::size_t mark = text.find(kMark);
    if (mark == std::string::npos) uri.fail("holds data that is not base64");
    auto bytes = from_base64(std::string_view(text).substr(mark + kMark.size()));
    if (!bytes) uri.fail("is not valid base64");
    return std::move(*bytes);
  }
  const std::string name = without_percent_codes(text);
  const auto path = side_file(gltf, name);
  if (!path) uri.fail("names " + excerpt(name) + ", which is outside the file's folder");
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(*path, ignored)) {
    uri.fail("names " + excerpt(name) + ", which is not in the file's folder");
  }
  return read_file(*path, kMostCharacterBytes);
}

}  // namespace sinew
