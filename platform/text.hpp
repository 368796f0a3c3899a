#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace sinew::platform {

// The text itself if it is UTF-8, else what it says as Latin-1.
std::string as_utf8(std::string_view bytes);
// Throws std::system_error for an encoding that is not known.
std::string as_utf8(std::string_view bytes, const std::string& encoding);

// What a file's first bytes say of it. Without a mark, the encoding is empty and the size 0.
struct ByteOrderMark {
  std::string encoding;
  std::size_t size = 0;
};
ByteOrderMark byte_order_mark(std::string_view start);

// Nothing if it is not base64. Blanks are passed over, and padding may be left out.
std::optional<std::string> from_base64(std::string_view text);

}  // namespace sinew::platform
