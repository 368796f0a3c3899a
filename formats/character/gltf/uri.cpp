#include "formats/character/gltf/document.hpp"
#include "formats/character/model.hpp"
#include "formats/character/side_file.hpp"
#include "formats/file.hpp"
#include "formats/text/words.hpp"
#include "platform/text.hpp"
#include "platform/url.hpp"

namespace sinew::formats {

std::string read_uri(const JsonField& uri, const std::filesystem::path& gltf) {
  const std::string text = uri.text();
  if (text.starts_with("data:")) {
    constexpr std::string_view kMark = ";base64,";
    const std::size_t mark = text.find(kMark);
    if (mark == std::string::npos) uri.fail("holds data that is not base64");
    auto bytes = platform::from_base64(std::string_view(text).substr(mark + kMark.size()));
    if (!bytes) uri.fail("is not valid base64");
    return std::move(*bytes);
  }
  const std::string name = platform::percent_decoded(text);
  const auto path = side_file(gltf, name);
  if (!path) uri.fail("names " + excerpt(name) + ", which is outside the file's folder");
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(*path, ignored)) {
    uri.fail("names " + excerpt(name) + ", which is not in the file's folder");
  }
  return read_file(*path, kMostCharacterBytes);
}

}  // namespace sinew::formats
